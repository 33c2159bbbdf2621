package postgres

import "strings"

// Storable replaces what a text column would refuse: NUL, and bytes that are not UTF-8.
func Storable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
