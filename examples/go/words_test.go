package words

import (
	"fmt"
	"strings"
	"testing"
)

const sentence = "the quick brown fox jumps over the lazy dog "

// Results are kept, so that the compiler cannot drop the calls.
var (
	count   int
	longest string
)

func BenchmarkCount(b *testing.B) {
	for _, sentences := range []int{10, 1000} {
		text := strings.Repeat(sentence, sentences)
		b.Run(fmt.Sprintf("sentences=%d", sentences), func(b *testing.B) {
			for i := 0; i < b.N; i++ {
				count = Count(text)
			}
		})
	}
}

func BenchmarkLongest(b *testing.B) {
	text := strings.Repeat(sentence, 100)
	b.ResetTimer()
	for i := 0; i < b.N; i++ {
		longest = Longest(text)
	}
}
