package database

import (
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/limit"
)

func TestABadURLIsRefusedWithoutBeingQuoted(t *testing.T) {
	for url, want := range map[string]string{
		"jdbc:oracle://app:hunter2@db/shop":                   "must begin with postgres://",
		"app:hunter2@tcp(db)/shop":                            "must begin with postgres://",
		"postgres://app:12/hunter2@db/shop":                   "as %XX",
		"postgres://app:12?hunter2@db/shop":                   "as %XX",
		"postgres://app:a@hunter2@db/shop":                    "as %XX",
		"postgres://app:hunter2%zz@db/shop":                   "as %XX",
		"mysql://app:12#hunter2@db/shop":                      "as %XX",
		"mysql://app:hunter2%zz@db/shop":                      "as %XX",
		"postgres://app:hunter2@/shop":                        "names no host",
		"mysql://app:hunter2@/shop":                           "must name one host",
		"postgres://app:hunter2@db/shop?sslmode=sure":         "is not valid",
		"postgres://app:hunter2@db?sslrootcert=absent.pem":    "absent.pem",
		"jdbc:postgresql://db/shop?password=a&hunter2=b":      "option 2 of the URL is none of",
		"jdbc:mysql://db/shop?password=hunter2&sslMode=sure":  "sslMode must be",
		"jdbc:mysql://db/shop?password=hunter2&sslmode=trust": "option 2 of the URL is none of",
		"mysql://app:hunter2@db/shop?maximumPoolSize=0":       "maximumPoolSize must be from 1",
	} {
		_, err := New(map[string]string{"shop": url}, limit.Limits{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", url, err, want)
		}
	}
}

func TestAJDBCURLKeepsItsMeaning(t *testing.T) {
	all, err := New(map[string]string{
		"p": "jdbc:postgresql://a:1,b:2/shop?user=app&password=x+%26y&ssl=true&targetServerType=master&maximumPoolSize=3",
		"m": "jdbc:mariadb://[::1]/shop?user=app&password=x&useSSL=false&connectTimeout=500",
	}, limit.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	p, m := all.byName["p"].postgres.config, all.byName["m"].mysql.config
	if c := p.ConnConfig; c.Password != "x &y" || c.TLSConfig.InsecureSkipVerify || len(c.Fallbacks) != 1 || c.ValidateConnect == nil || p.MaxConns != 3 {
		t.Errorf("got %+v", c.Config)
	}
	if m.Addr != "[::1]:3306" || m.DBName != "shop" || m.TLS != nil || m.Timeout.Milliseconds() != 500 {
		t.Errorf("got %+v", m)
	}
}
