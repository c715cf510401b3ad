package outbound

import (
	"net/url"
	"testing"
)

func TestOrigins(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"http://a.test", "http://A.test:80"}: true, {"http://a.test", "https://a.test"}: true,
		{"https://a.test", "http://a.test"}: false, {"https://a.test", "https://b.a.test"}: false, {"http://a.test:8080", "https://a.test"}: false,
	} {
		from, _ := url.Parse(pair[0])
		to, _ := url.Parse(pair[1])
		if SameOrigin(from, to) != want {
			t.Errorf("%v: want %v", pair, want)
		}
	}
}
