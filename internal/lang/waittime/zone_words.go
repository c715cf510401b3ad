package waittime

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/cldr"
)

// spoken is a zone's English name. kind is generic, standard or daylight.
type spoken struct{ zone, metazone, kind string }

var spokenNames = sync.OnceValue(func() map[string]spoken {
	names, table := map[string]spoken{}, cldr.Load("en", "zones")
	for _, key := range slices.Sorted(maps.Keys(table)) {
		owner, kind, isName := strings.Cut(key, "/long/")
		if metazone, found := strings.CutPrefix(owner, "metazone/"); isName && found {
			names[strings.ToLower(table[key])] = spoken{metazone: metazone, kind: kind}
		} else if isName {
			names[strings.ToLower(table[key])] = spoken{zone: strings.TrimPrefix(owner, "zone/"), kind: kind}
		}
	}
	return names
})

// zoneInWords reads a name as it is meant around some day, or returns nil. Pacific Time follows the clocks,
// while Pacific Standard Time, like PST, is one offset all year.
func zoneInWords(words string, day time.Time) *time.Location {
	name := spokenNames()[strings.ToLower(words)]
	zone := cldr.UsualZone(name.metazone, "001")
	if name.zone != "" {
		zone = cldr.FindZone(name.zone)
	}
	if zone == nil {
		return nil
	} else if name.kind == "generic" {
		return zone.Location
	}
	for months := range 12 {
		if then := day.AddDate(0, months, 0).In(zone.Location); zone.IsDaylight(then) == (name.kind == "daylight") {
			return time.FixedZone(then.Zone())
		}
	}
	_, standard := day.In(zone.Location).Zone() // it keeps no daylight time
	return time.FixedZone(words, standard+3600)
}
