package rankings

import "context"

func (a *API) weights(_ context.Context, req request) (*answer, error) {
	if _, err := readParameters(req.query, nil); err != nil {
		return nil, err
	}
	return jsonAnswer(req.state.Weights, false)
}

func (a *API) signals(_ context.Context, req request) (*answer, error) {
	if _, err := readParameters(req.query, nil); err != nil {
		return nil, err
	}
	return jsonAnswer(map[string]any{"content": req.state.Signals}, false)
}
