// Package words is a small text library to measure.
package words

import "strings"

// Count returns the number of words in text.
func Count(text string) int {
	return len(strings.Fields(text))
}

// Longest returns the first of the longest words in text, or "" if it has none.
func Longest(text string) string {
	longest := ""
	for _, word := range strings.Fields(text) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}
