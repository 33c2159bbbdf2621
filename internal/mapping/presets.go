package mapping

import (
	"embed"
	"fmt"
	"os"
	"slices"
	"strings"
)

//go:embed presets/*.yaml
var presets embed.FS

// Presets lists the names of the mappings that ship with shelfrank.
func Presets() []string {
	entries, _ := presets.ReadDir("presets") // embedded
	var names []string
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".yaml"))
	}
	slices.Sort(names)
	return names
}

// PresetText returns the file of a preset. A platform's name stands for its orders, or else its products.
func PresetText(name string) ([]byte, error) {
	for _, full := range []string{name, name + "-orders", name + "-products"} {
		if slices.Contains(Presets(), full) {
			return presets.ReadFile("presets/" + full + ".yaml")
		}
	}
	return nil, fmt.Errorf("%.64q is not a preset; the presets are %s", name, strings.Join(Presets(), ", "))
}

// Preset returns a mapping that ships with shelfrank. Parsing takes a moment, so keep the result.
func Preset(name string) (*Mapping, error) {
	text, err := PresetText(name)
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// CatalogPreset is Preset, where a platform's name stands for its products.
func CatalogPreset(name string) (*Mapping, error) {
	if slices.Contains(Presets(), name+"-products") {
		name += "-products"
	}
	return Preset(name)
}

// Load reads the mapping file at path.
func Load(path string) (*Mapping, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read mapping: %w", err)
	}
	m, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("mapping %s: %w", path, err)
	}
	return m, nil
}
