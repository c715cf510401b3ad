// Command extract writes data.zip from Unicode's cldr-json packages:
//
//	npm install --prefix /tmp/cldr cldr-{core,bcp47,dates-full,numbers-full,units-full,misc-full,localenames-full}@48.2.0
//	go run ./internal/lang/cldr/extract /tmp/cldr/node_modules internal/lang/cldr/data.zip
package main

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/lang/cldr"
)

// source is a part of one file, in whose name and path * is the locale. Of the keys below it, those that keep matches are taken.
type source struct{ file, path, keep string }

// units are those that ECMA-402 allows.
const units = `(acre|bit|byte|celsius|centimeter|day|degree|fahrenheit|fluid-ounce|foot|gallon|gigabit|gigabyte|gram|hectare|hour|inch|` +
	`kilobit|kilobyte|kilogram|kilometer|liter|megabit|megabyte|meter|microsecond|mile|mile-scandinavian|milliliter|millimeter|` +
	`millisecond|minute|month|nanosecond|ounce|percent|petabyte|pound|second|stone|terabit|terabyte|week|yard|year)`

var (
	localeSections = map[string][]source{
		"dates": {
			{"cldr-dates-full/main/*/ca-gregorian.json", "main/*/dates/calendars/gregorian", `^(months|days|dayPeriods/format|eras|dateFormats|timeFormats|dateTimeFormats-atTime|dateTimeFormats/(avail|append|interval|medium))`},
			{"cldr-dates-full/main/*/dateFields.json", "main/*/dates", `^fields/(era|year|month|weekday|day|dayperiod|hour|minute|second|zone)/displayName`},
		},
		"relative": {{"cldr-dates-full/main/*/dateFields.json", "main/*/dates/fields", `^(year|quarter|month|week|day|hour|minute|second)(-short|-narrow)?/relative`}},
		"zones": {
			{"cldr-dates-full/main/*/timeZoneNames.json", "main/*/dates/timeZoneNames", `Format$|/(long|short)/|City$`},
			{"cldr-localenames-full/main/*/territories.json", "main/*/localeDisplayNames", `^territories/[A-Z]{2}$`},
		},
		"numbers":    {{"cldr-numbers-full/main/*/numbers.json", "main/*/numbers", `^minimumGrouping|^(symbols|(decimal|percent|currency)Formats)-numberSystem-latn`}},
		"currencies": {{"cldr-numbers-full/main/*/currencies.json", "main/*/numbers/currencies", `/(symbol|pattern|decimal|group)`}},
		"money":      {{"cldr-numbers-full/main/*/currencies.json", "main/*/numbers/currencies", `/displayName`}},
		"units":      {{"cldr-units-full/main/*/units.json", "main/*/units", `^\w+/(per/|[a-z]+-` + units + `(-per-` + units + `)?/(unitPattern|perUnit))`}},
		"lists":      {{"cldr-misc-full/main/*/listPatterns.json", "main/*/listPatterns", `.`}},
	}
	sharedSections = map[string][]source{
		"rules": {
			{"cldr-core/supplemental/plurals.json", "supplemental", `^plurals-type-cardinal/LANGUAGES/`},
			{"cldr-core/supplemental/ordinals.json", "supplemental", `^plurals-type-ordinal/LANGUAGES/`},
			{"cldr-core/supplemental/dayPeriods.json", "supplemental", `^dayPeriodRuleSet/LANGUAGES/`},
			{"cldr-core/supplemental/timeData.json", "supplemental", `^timeData/.*/_preferred`},
			{"cldr-core/supplemental/currencyData.json", "supplemental/currencyData", `^fractions/.*/_digits`},
		},
		"zones": {
			{"cldr-bcp47/bcp47/timezone.json", "keyword/u", `^tz/.*/_(alias|region)`},
			{"cldr-core/supplemental/metaZones.json", "supplemental/metaZones/metazoneInfo", `.`},
			{"cldr-core/supplemental/metaZones.json", "supplemental/metaZones", `^metazones/`},
			{"cldr-core/supplemental/primaryZones.json", "supplemental", `^primaryZones/`},
		},
	}
	unwanted = regexp.MustCompile(`-alt-(variant|ascii|formal|alpha)|alphaNextToNumber|noCurrency`)
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: extract NODE_MODULES OUTPUT")
	}
	var output bytes.Buffer
	archive := zip.NewWriter(&output)
	write := func(locale string, sections map[string][]source) {
		for _, section := range slices.Sorted(maps.Keys(sections)) {
			table := read(locale, sections[section])
			if language, _, regional := strings.Cut(locale, "-"); regional {
				subtract(table, read(language, sections[section]))
			}
			file, err := archive.Create(locale + "/" + section)
			check(err)
			for _, key := range slices.Sorted(maps.Keys(table)) {
				fmt.Fprintf(file, "%s\t%s\n", key, table[key])
			}
		}
	}
	write(cldr.Shared, sharedSections)
	for _, locale := range cldr.Locales {
		write(locale.Name, localeSections)
	}
	check(archive.Close())
	check(os.WriteFile(os.Args[2], output.Bytes(), 0o600))
}

// subtract leaves the differences from a base. An empty value takes a key away.
func subtract(table, base cldr.Table) {
	for key, value := range base {
		if own := table[key]; own == value {
			delete(table, key)
		} else {
			table[key] = own
		}
	}
}

func read(locale string, sources []source) cldr.Table {
	languages := slice.Map(cldr.Locales, func(known cldr.Locale) string { return known.Name })
	table := cldr.Table{}
	for _, s := range sources {
		text, err := os.ReadFile(filepath.Join(os.Args[1], strings.ReplaceAll(s.file, "*", locale)))
		check(err)
		var value any
		check(json.Unmarshal(text, &value))
		for key := range strings.SplitSeq(strings.ReplaceAll(s.path, "*", locale), "/") {
			value = value.(map[string]any)[key]
		}
		keep := regexp.MustCompile(strings.ReplaceAll(s.keep, "LANGUAGES", "("+strings.Join(languages, "|")+")"))
		flatten("", value, func(key, text string) {
			if keep.MatchString(key) && !unwanted.MatchString(key) {
				table[key], _, _ = strings.Cut(text, " @") // a plural rule ends with examples
			}
		})
	}
	return table
}

func flatten(path string, value any, visit func(key, text string)) {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			flatten(path+"/"+key, member, visit)
		}
	case []any:
		for i, item := range value {
			flatten(path+"/"+strconv.Itoa(i), item, visit)
		}
	case string:
		visit(path[1:], value)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
