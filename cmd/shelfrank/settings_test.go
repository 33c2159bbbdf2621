package main

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	gocmp "github.com/google/go-cmp/cmp"
)

var rewriteSettings = flag.Bool("rewrite-settings", false, "write docs/settings.md from the flags")

const settingsIntroduction = `# Settings

Every setting is a flag and a variable; the flag wins. ` + "`shelfrank COMMAND --help`" + ` also lists the flags that apply to one call only.
The exit status is 0 when done, 1 on failure, 2 for wrong usage, and 3 when an import finished but rejected some rows.

<!-- Generated: go test ./cmd/shelfrank -run SettingsPage -rewrite-settings -->
`

func TestTheSettingsPageMatchesTheFlags(t *testing.T) {
	const page = "../../docs/settings.md"
	want := settingsPage(newParser(new(cli)).Model.Node)
	if *rewriteSettings {
		if err := os.WriteFile(page, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	if diff := gocmp.Diff(string(got), want); diff != "" {
		t.Errorf("docs/settings.md is out of date; run this test with -rewrite-settings:\n%s", diff)
	}
}

// settingsPage lists each variable once: under its flag's group, or else under the one role or command that has it.
func settingsPage(root *kong.Node) string {
	order := []string{"Shop", "Kafka", "Redis", "Temporal", "api", "Access", "Keys"}
	place := func(section string) int { return cmp.Or(slices.Index(order, section)+1, len(order)+1) }
	type setting struct {
		flag    *kong.Flag
		section string
	}
	settings := map[string]setting{}
	var visit func(node *kong.Node, command string)
	visit = func(node *kong.Node, command string) {
		for _, f := range node.Flags {
			if len(f.Envs) == 0 || f.Hidden {
				continue
			}
			section := command
			if f.Group != nil {
				section = f.Group.Title
			}
			old, seen := settings[f.Envs[0]]
			switch {
			case !seen || old.section == "dev":
				settings[f.Envs[0]] = setting{f, section}
			case old.section != section && section != "dev" && f.Group == nil && old.flag.Group == nil:
				settings[f.Envs[0]] = setting{old.flag, "Several commands"}
			}
		}
		for _, child := range node.Children {
			if node == root {
				command = child.Name
			}
			if !child.Hidden {
				visit(child, command)
			}
		}
	}
	visit(root, "Several commands")

	page, section := settingsIntroduction, ""
	for _, name := range slices.SortedFunc(maps.Keys(settings), func(a, b string) int {
		first, second := settings[a].section, settings[b].section
		return cmp.Or(cmp.Compare(place(first), place(second)), cmp.Compare(first, second), cmp.Compare(a, b))
	}) {
		s := settings[name]
		if s.section != section {
			section = s.section
			title := section
			if title == strings.ToLower(title) {
				title = "`shelfrank " + title + "`"
			}
			page += "\n## " + title + "\n\n| variable and flag | default | meaning |\n| --- | --- | --- |\n"
		}
		fallback := ""
		if s.flag.Default != "" {
			fallback = "`" + s.flag.Default + "`"
		}
		page += fmt.Sprintf("| `%s`<br>`--%s` | %s | %s |\n", name, s.flag.Name, fallback, strings.NewReplacer("|", `\|`, "*", `\*`).Replace(s.flag.Help))
	}
	return page
}
