<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="app" filters="[!benchmark]">
  <TestCase name="Text">
    <Section name="short">
      <BenchmarkResults name="join &amp; split"><mean value="1250.5" lowerBound="1200" upperBound="1.3e+03"/><standardDeviation value="20"/></BenchmarkResults>
    </Section>
    <BenchmarkResults name="throws"><failed message="no memory"/></BenchmarkResults>
  </TestCase>
</Catch2TestRun>
