package api

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestExchanges(t *testing.T) {
	script, err := os.ReadFile("testdata/exchanges.txt")
	if err != nil {
		t.Fatal(err)
	}
	f, exercised, ids := newFixture(t), map[string]bool{}, map[string]string{}
	var sent string
	for line := range strings.Lines(string(script)) {
		line = regexp.MustCompile(`\$\w+`).ReplaceAllStringFunc(strings.TrimSpace(line), func(name string) string { return ids[name[1:]] })
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '<' || line[0] == '~':
			r, want := request(sent), pattern(line[2:])
			if found := f.router.find(r.Method, r.URL, &segments{}); found != nil {
				exercised[found.Pattern] = true
			}
			reply := f.send(r)
			for end := time.Now().Add(20 * time.Second); line[0] == '~' && !want.MatchString(brief(reply)) && time.Now().Before(end); {
				time.Sleep(5 * time.Millisecond)
				reply = f.send(request(sent))
			}
			for i, id := range want.FindStringSubmatch(brief(reply)) {
				ids[want.SubexpNames()[i]] = id
			}
			t.Run(sent, func(t *testing.T) { wantReply(t, reply, line[2:]) })
		default:
			sent = line
		}
	}
	for _, r := range served(f.router) {
		if !exercised[r.Pattern] {
			t.Errorf("no exchange exercises %s", r.Pattern)
		}
	}
	if f.log.Len() > 0 {
		t.Errorf("logged: %s", &f.log)
	}
}
