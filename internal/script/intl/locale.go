package intl

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/cldr"
)

type locale struct {
	// tag is as it was asked for, and name is CLDR's.
	tag, name, language, region string
	extensions                  map[string]string
}

func (l *locale) table(section string) cldr.Table { return cldr.Load(l.name, section) }

func rules() cldr.Table { return cldr.Load(cldr.Shared, "rules") }

// chooseLocale takes the first that is supported. With an error it returns the default, so that reading can go on.
func chooseLocale(tags []string) (*locale, *Error) {
	for _, tag := range tags {
		if found := findLocale(tag); found != nil {
			return found, nil
		}
	}
	if len(tags) == 0 {
		return findLocale("default"), nil
	}
	supported := slice.Map(cldr.Locales, func(known cldr.Locale) string { return known.Tag })
	return findLocale("default"), rangeError("the locale %.100q is not supported: give one of %s", strings.Join(tags, ", "), strings.Join(supported, ", "))
}

// tagForm is compiled late, since every script process would otherwise pay for it.
var tagForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([a-z]{2})(-latn|-hans)?(?:-([a-z]{2}))?(?:-u(-.+))?$`)
})

func findLocale(text string) *locale {
	if text == "default" { // a common way to say no locale, since browsers know no such language
		text = cldr.Locales[0].Tag
	}
	match := tagForm().FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		return nil
	}
	found := &locale{language: match[1], extensions: map[string]string{}}
	if script := match[2]; script != "" && script != scriptOf(found.language) {
		return nil
	}
	key := ""
	for _, piece := range strings.Split(match[4], "-")[1:] {
		switch {
		case slices.Contains([]string{"hc", "ca", "nu", "kn", "kf", "co"}, piece):
			key, found.extensions[piece] = piece, "true"
		case key == "":
			return nil
		default:
			key, found.extensions[key] = "", piece
		}
	}
	for _, known := range cldr.Locales {
		if strings.HasPrefix(known.Tag, found.language+"-"+strings.ToUpper(match[3])) {
			found.tag, found.name, found.region = language.Make(text).String(), known.Name, known.Tag[len("en-"):]
			return found
		}
	}
	return nil
}

func scriptOf(code string) string {
	script, _ := language.Make(code).Script()
	return "-" + strings.ToLower(script.String())
}

// Supported returns those of the tags that are.
func Supported(tags []string) (supported []string) {
	for _, tag := range tags {
		if found := findLocale(tag); found != nil && !slices.Contains(supported, found.tag) {
			supported = append(supported, found.tag)
		}
	}
	return supported
}

// ChangeCase is toLocaleUpperCase or toLocaleLowerCase.
func ChangeCase(text string, locales []string, upper bool) (string, error) {
	found, err := chooseLocale(locales)
	if err != nil {
		return "", err
	}
	if upper {
		return cases.Upper(language.Make(found.language)).String(text), nil
	}
	return cases.Lower(language.Make(found.language)).String(text), nil
}
