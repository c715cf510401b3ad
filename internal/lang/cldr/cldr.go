// Package cldr holds the part of Unicode's locale data that scripts and WAIT tasks need. Nothing is read until it is asked for.
//
// data.zip is made by ./extract, and is under the licence in LICENSE.
package cldr

import (
	"archive/zip"
	_ "embed"
	"io/fs"
	"maps"
	"strings"
	"sync"
)

//go:embed data.zip
var data string

// Locale has a locale's usual tag and its name in CLDR.
type Locale struct{ Tag, Name string }

// Locales lists the supported locales.
// The first of each language is what the bare language stands for, and the others are stored as their differences from it.
var Locales = []Locale{
	{"en-US", "en"}, {"en-GB", "en-GB"}, {"en-CA", "en-CA"}, {"en-IN", "en-IN"}, {"en-AU", "en-AU"}, {"en-NZ", "en-NZ"},
	{"en-IE", "en-IE"}, {"en-SG", "en-SG"}, {"de-DE", "de"}, {"de-AT", "de-AT"}, {"de-CH", "de-CH"}, {"fr-FR", "fr"}, {"fr-CA", "fr-CA"},
	{"es-ES", "es"}, {"es-MX", "es-MX"}, {"it-IT", "it"}, {"pt-BR", "pt"}, {"pt-PT", "pt-PT"}, {"nl-NL", "nl"}, {"pl-PL", "pl"},
	{"sv-SE", "sv"}, {"tr-TR", "tr"}, {"ru-RU", "ru"}, {"ja-JP", "ja"}, {"ko-KR", "ko"}, {"zh-CN", "zh"},
}

// Shared stands for a locale's name in the sections that belong to none.
const Shared = "shared"

// Table holds a section's values by their paths in CLDR's JSON, as in "months/format/wide/1". It must not be changed.
type Table map[string]string

// First returns the value of the first key that has one, or "".
func (t Table) First(keys ...string) string {
	for _, key := range keys {
		if value := t[key]; value != "" {
			return value
		}
	}
	return ""
}

var (
	tables  sync.Map
	archive = sync.OnceValues(func() (*zip.Reader, error) { return zip.NewReader(strings.NewReader(data), int64(len(data))) })
)

// Load returns one of the sections that ./extract names, for a locale of Locales.
func Load(locale, section string) Table {
	name := locale + "/" + section
	if known, found := tables.Load(name); found {
		return known.(Table)
	}
	table := Table{}
	if language, _, regional := strings.Cut(locale, "-"); regional {
		table = maps.Clone(Load(language, section))
	}
	files, err := archive()
	if err != nil {
		panic(err) // it is part of the binary
	}
	text, err := fs.ReadFile(files, name)
	if err != nil {
		panic(err)
	}
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		table[key] = value
		if value == "" {
			delete(table, key)
		}
	}
	tables.Store(name, table)
	return table
}
