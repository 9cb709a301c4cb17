//! The benchmarks of work.h for Criterion.

use criterion::{black_box, criterion_group, criterion_main, Criterion};
use std::env;

const STEPS: [u64; 16] = [
    10, 10, 10, 300, 1000, 100, 100, 1000, 50000, 1000, 1000, 50000, 700000, 30000, 10000, 700000,
];

struct Memory {
    state: u64,
    links: Vec<u32>,
    counts: [u32; 256],
}

fn multiply(memory: &mut Memory, steps: u64) {
    let mut state = memory.state;
    for _ in 0..steps {
        state = state.wrapping_mul(state | 1).wrapping_add(1);
    }
    memory.state = state;
}

fn allocate(_: &mut Memory, steps: u64) {
    for _ in 0..steps {
        black_box(vec![0u8; 100]);
    }
}

fn chase(memory: &mut Memory, steps: u64) {
    if memory.links.is_empty() {
        memory.links = (0..1u32 << 20)
            .map(|at| at.wrapping_mul(1664525).wrapping_add(12345) % (1 << 20))
            .collect();
    }
    let mut at = memory.state as usize % (1 << 20);
    for _ in 0..steps {
        at = memory.links[at] as usize;
    }
    memory.state = at as u64;
}

fn tally(memory: &mut Memory, steps: u64) {
    for step in 0..steps {
        let count = &mut memory.counts[(step * 37 % 256) as usize];
        *count = count.wrapping_add(1);
    }
}

fn suite(criterion: &mut Criterion) {
    let count = env::var("BENCHMARKS").map_or(16, |text| text.parse().unwrap());
    let mut memory = Memory {
        state: 1,
        links: Vec::new(),
        counts: [0; 256],
    };
    for at in 0..count {
        let kind = ["multiply", "allocate", "chase", "tally"][at % 4];
        let run = [multiply, allocate, chase, tally][at % 4];
        let slowed = at % 5 == 2;
        let slow = slowed && env::var("SLOW").is_ok();
        let steps = STEPS[at % 16] / 10 * if slow { 11 } else { 10 };
        let name = format!("{}_{kind}_{at}", if slowed { "slowed" } else { "same" });
        criterion.bench_function(&name, |timer| {
            run(&mut memory, 1);
            timer.iter(|| run(black_box(&mut memory), black_box(steps)));
        });
    }
}

criterion_group!(benches, suite);
criterion_main!(benches);
