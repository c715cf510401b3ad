package script

import "testing"

// BenchmarkJavaScript leaves out the trip to a child.
func BenchmarkJavaScript(b *testing.B) {
	for name, source := range map[string]string{
		"plain":  `$.items[0].qty < 3`,
		"java":   `$.buyer.get('tier')`,
		"locale": `$.items[0].price.toLocaleString('de')`,
	} {
		b.Run(name, func(b *testing.B) {
			code, _ := compileJavaScript(source)
			b.ReportAllocs()
			for b.Loop() {
				if _, failed := code.run([]byte(`{"buyer":{"tier":"gold"},"items":[{"qty":2,"price":9.5}]}`)); failed != nil {
					b.Fatal(failed)
				}
			}
		})
	}
}
