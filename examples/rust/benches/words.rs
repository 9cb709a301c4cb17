use criterion::{black_box, criterion_group, criterion_main, BenchmarkId, Criterion};

const SENTENCE: &str = "the quick brown fox jumps over the lazy dog ";

fn count(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("count");
    for sentences in [10, 1000] {
        let text = SENTENCE.repeat(sentences);
        group.bench_function(BenchmarkId::from_parameter(sentences), |bencher| {
            bencher.iter(|| words::count(black_box(&text)))
        });
    }
    group.finish();
}

fn longest(criterion: &mut Criterion) {
    let text = SENTENCE.repeat(100);
    criterion.bench_function("longest", |bencher| {
        bencher.iter(|| words::longest(black_box(&text)))
    });
}

criterion_group!(benches, count, longest);
criterion_main!(benches);
