// Package docs_test keeps the manual true: its commands run, and its links lead somewhere.
package docs_test

import (
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// page is a Markdown file.
type page struct {
	path     string // from the root of the repository
	links    []string
	anchors  []string
	examples []example
}

// example is a `sh` block, or a `console` block, in which commands start with "$ ".
type example struct {
	commands string
	shown    []string // the lines of output
	notRun   bool     // it stands under <!-- not run: the reason -->
}

func TestLinksResolve(t *testing.T) {
	t.Parallel()
	for _, p := range append(manual(t), read(t, "CONTRIBUTING.md"), read(t, "CHANGELOG.md")) {
		for _, link := range p.links {
			address, err := url.Parse(link)
			must(t, err)
			if address.IsAbs() {
				continue
			}
			target := p.path
			if address.Path != "" {
				target = filepath.Join(filepath.Dir(p.path), address.Path)
			}
			if _, err := os.Stat(filepath.Join("..", target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", p.path, link)
			} else if address.Fragment != "" && !slices.Contains(read(t, target).anchors, address.Fragment) {
				t.Errorf("%s links to %s, which has no such heading", p.path, link)
			}
		}
	}
}

// manual returns the README and every page under docs.
func manual(t *testing.T) []page {
	t.Helper()
	pages := []page{read(t, "README.md")}
	must(t, fs.WalkDir(os.DirFS(".."), "docs", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, read(t, path))
		}
		return err
	}))
	return pages
}

var (
	notRunMark  = regexp.MustCompile(`^<!-- not run: \S.* -->`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`) // as on GitHub
)

func read(t *testing.T, path string) page {
	t.Helper()
	source, err := os.ReadFile(filepath.Join("..", path))
	must(t, err)
	p := page{path: path}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	must(t, ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			title := notInAnchor.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
			p.anchors = append(p.anchors, strings.ReplaceAll(title, " ", "-"))
		case *ast.FencedCodeBlock:
			e := example{commands: string(node.Lines().Value(source))}
			switch string(node.Language(source)) {
			case "sh", "bash", "shell":
			case "console":
				e = parseConsole(e.commands)
			default:
				return ast.WalkContinue, nil
			}
			above, isHTML := node.PreviousSibling().(*ast.HTMLBlock)
			e.notRun = isHTML && notRunMark.Match(above.Lines().Value(source))
			p.examples = append(p.examples, e)
		}
		return ast.WalkContinue, nil
	}))
	return p
}

func parseConsole(block string) example {
	var e example
	for line := range strings.Lines(block) {
		if command, prompted := strings.CutPrefix(line, "$ "); prompted || strings.HasSuffix(e.commands, "\\\n") {
			e.commands += command
		} else {
			e.shown = append(e.shown, strings.TrimSpace(line))
		}
	}
	return e
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
