// The benchmarks of work.h for Go, which lists only functions.
package work

import (
	"os"
	"testing"
)

var (
	links  []uint32
	counts [256]uint32
	state  uint64
	block  []byte
)

func multiply(steps int) {
	own := state
	for step := 0; step < steps; step++ {
		own = own*6364136223846793005 + 1
	}
	state = own
}

func allocate(steps int) {
	for step := 0; step < steps; step++ {
		block = make([]byte, 100)
	}
}

func chase(steps int) {
	if links == nil {
		links = make([]uint32, 1<<20)
		for at := range links {
			links[at] = (uint32(at)*1664525 + 12345) % (1 << 20)
		}
	}
	at := uint32(state % (1 << 20))
	for step := 0; step < steps; step++ {
		at = links[at]
	}
	state = uint64(at)
}

func tally(steps int) {
	for step := 0; step < steps; step++ {
		counts[uint8(step*37)]++
	}
}

func same(b *testing.B, run func(int), steps int) {
	run(1)
	b.ResetTimer()
	for done := 0; done < b.N; done++ {
		run(steps)
	}
}

func slowed(b *testing.B, run func(int), steps int) {
	if _, slow := os.LookupEnv("SLOW"); slow {
		steps += steps / 10
	}
	same(b, run, steps)
}

func Benchmark_same_multiply_0(b *testing.B)    { same(b, multiply, 10) }
func Benchmark_same_allocate_1(b *testing.B)    { same(b, allocate, 10) }
func Benchmark_slowed_chase_2(b *testing.B)     { slowed(b, chase, 10) }
func Benchmark_same_tally_3(b *testing.B)       { same(b, tally, 300) }
func Benchmark_same_multiply_4(b *testing.B)    { same(b, multiply, 1000) }
func Benchmark_same_allocate_5(b *testing.B)    { same(b, allocate, 100) }
func Benchmark_same_chase_6(b *testing.B)       { same(b, chase, 100) }
func Benchmark_slowed_tally_7(b *testing.B)     { slowed(b, tally, 1000) }
func Benchmark_same_multiply_8(b *testing.B)    { same(b, multiply, 50000) }
func Benchmark_same_allocate_9(b *testing.B)    { same(b, allocate, 1000) }
func Benchmark_same_chase_10(b *testing.B)      { same(b, chase, 1000) }
func Benchmark_same_tally_11(b *testing.B)      { same(b, tally, 50000) }
func Benchmark_slowed_multiply_12(b *testing.B) { slowed(b, multiply, 700000) }
func Benchmark_same_allocate_13(b *testing.B)   { same(b, allocate, 20000) }
func Benchmark_same_chase_14(b *testing.B)      { same(b, chase, 10000) }
func Benchmark_same_tally_15(b *testing.B)      { same(b, tally, 700000) }
