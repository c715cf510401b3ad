package database

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	poolSizeOption  = "maximumPoolSize"
	defaultPoolSize = 10
)

var errUnreadable = errors.New("the URL cannot be read; write any of / ? # @ & % in a user or password as %XX")

// address is a URL in its parts, still escaped.
type address struct {
	isJDBC                  bool
	scheme, authority, path string
	options                 []option
}

type option struct{ key, value string }

func (c *Connection) configure(text string) error {
	a, err := split(strings.TrimSpace(text))
	if err != nil {
		return err
	}
	size := defaultPoolSize
	if at := slices.IndexFunc(a.options, func(o option) bool { return o.key == poolSizeOption }); at >= 0 {
		if size, err = strconv.Atoi(a.options[at].value); err != nil || size < 1 || size > 1000 {
			return errors.New(poolSizeOption + " must be from 1 to 1000")
		}
		a.options[at].key = "" // the others keep their positions, by which errors name them
	}
	c.sessions = make(chan struct{}, size)
	if a.scheme == "mysql" || a.scheme == "mariadb" {
		return c.configureMySQL(a)
	}
	return c.configurePostgres(a)
}

// split refuses a URL whose password has spilt into another part, since errors show those.
func split(text string) (a address, err error) {
	text, a.isJDBC = strings.CutPrefix(text, "jdbc:")
	a.scheme, text, _ = strings.Cut(text, "://")
	if !slices.Contains([]string{"postgres", "postgresql", "mysql", "mariadb"}, a.scheme) {
		return a, errors.New("the URL must begin with postgres://, mysql://, jdbc:postgresql://, jdbc:mysql:// or jdbc:mariadb://")
	}
	text, query, _ := strings.Cut(text, "?")
	a.authority, a.path, _ = strings.Cut(text, "/")
	if strings.Count(a.authority, "@") > 1 || strings.Contains(a.path, "@") || strings.Contains(text, "#") {
		return a, errUnreadable
	}
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		key, value, found := strings.Cut(pair, "=")
		if !found || strings.Contains(key, "@") {
			return a, errUnreadable
		}
		a.options = append(a.options, option{key, value})
	}
	return a, nil
}

// knownOptions unescapes the options of a JDBC URL, and gives each the name that a table has for it.
// One that has "" there only tunes a Java driver, and is dropped.
func (a address) knownOptions(names map[string]string) (map[string]string, error) {
	options := map[string]string{}
	for i, o := range a.options {
		name, known := names[o.key]
		if !known && o.key != "" {
			return nil, fmt.Errorf("option %d of the URL is none of %s, %s", i+1, strings.Join(slices.Sorted(maps.Keys(names)), ", "), poolSizeOption)
		}
		value, err := url.QueryUnescape(o.value)
		if err != nil {
			return nil, errUnreadable
		}
		if name != "" {
			options[name] = value
		}
	}
	return options, nil
}
