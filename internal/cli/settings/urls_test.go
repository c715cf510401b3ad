package settings_test

import (
	"maps"
	"strings"
	"testing"
)

func TestConnections(t *testing.T) {
	want := map[string]string{"shop": "postgres://a:1,b:2/shop?options=x=y", "crm": "jdbc:mysql://c/crm?password=p,q=r"}
	for name, read := range map[string][]string{
		"repeated": {"", "--connection", "shop=" + want["shop"], "--connection", "crm=" + want["crm"]},
		"joined":   {"", "--connection", "shop=" + want["shop"] + ", crm=" + want["crm"]},
		"a file":   {"connection:\n  shop: " + want["shop"] + "\n  crm: " + want["crm"] + "\n"},
	} {
		if got, err := parse(t, read[0], read[1:]...); err != nil || !maps.Equal(got.Connections, want) {
			t.Errorf("%s: got %v, %v", name, got.Connections, err)
		}
	}
	if _, err := parse(t, "", "--connection", "mysql://c/crm?password=hunter2"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a URL with no name gave %v", err)
	}
}
