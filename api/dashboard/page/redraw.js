// The whole page is drawn from its state. Whatever changes any state calls redraw.

let draw = () => {};
let scheduled = false;

export function redraw() {
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    draw();
  });
}

/** Says how the page is drawn, and draws it. */
export function startDrawing(drawPage) {
  draw = drawPage;
  redraw();
}
