package cldr

import (
	"cmp"
	"fmt"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // zones work on a machine that has no zone files
)

// Zone is a time zone under the id that CLDR knows it by. A metazone is a group of zones that share a name, as Pacific Time.
type Zone struct {
	ID, Region string
	Location   *time.Location
}

type zoneIndex struct {
	// byName has every alias in lower case. The Location is not set.
	byName map[string]Zone
	// inRegion counts each region's zones, and usual has the zone that stands for a "metazone/region".
	inRegion map[string]int
	usual    map[string]string
}

var zones = sync.OnceValue(func() zoneIndex {
	index, table := zoneIndex{map[string]Zone{}, map[string]int{}, map[string]string{}}, Load(Shared, "zones")
	for key, value := range table {
		if row, found := strings.CutSuffix(key, "_type"); found {
			index.usual[table[row+"_other"]+"/"+table[row+"_territory"]] = value
		}
		row, found := strings.CutSuffix(strings.TrimPrefix(key, "tz/"), "/_alias")
		if !found {
			continue
		}
		aliases := strings.Fields(value)
		zone := Zone{ID: aliases[0]}
		if strings.Contains(zone.ID, "/") && !strings.HasPrefix(zone.ID, "Etc/") {
			zone.Region = cmp.Or(table["tz/"+row+"/_region"], strings.ToUpper(row[:2]))
		}
		index.inRegion[zone.Region]++
		for _, alias := range aliases {
			index.byName[strings.ToLower(alias)] = zone
		}
	}
	return index
})

// FindZone reads an IANA name in any case, or an offset such as +05:30. It returns nil for anything else.
func FindZone(name string) *Zone {
	if upper := strings.ToUpper(name); upper == "UTC" || upper == "GMT" || upper == "ETC/GMT" {
		return &Zone{ID: "Etc/UTC", Location: time.UTC}
	}
	for _, layout := range []string{"-07:00", "-0700", "-07"} {
		if parsed, err := time.Parse(layout, name); err == nil {
			_, offset := parsed.Zone()
			return &Zone{ID: parsed.Format("-07:00"), Location: time.FixedZone("", offset)}
		}
	}
	zone, found := zones().byName[strings.ToLower(name)]
	if !found {
		return nil
	}
	var err error
	if zone.Location, err = time.LoadLocation(zone.ID); err != nil {
		return nil
	}
	return &zone
}

// period returns the start of the keys that say which metazone the zone was in at a moment, or "".
func (z *Zone) period(moment time.Time) string {
	if z.Region == "" && z.ID != "Etc/GMT" {
		return ""
	}
	table, now := Load(Shared, "zones"), moment.UTC().Format("2006-01-02 15:04")
	for i := 0; ; i++ {
		key := fmt.Sprintf("timezone/%s/%d/usesMetazone/", z.ID, i)
		if table[key+"_mzone"] == "" {
			return ""
		}
		if now >= cmp.Or(table[key+"_from"], "1970") && now < cmp.Or(table[key+"_to"], "9999") {
			return key
		}
	}
}

// Metazone may be "".
func (z *Zone) Metazone(moment time.Time) string {
	return Load(Shared, "zones")[z.period(moment)+"_mzone"]
}

// IsDaylight goes by CLDR's offsets where it has any, since the zone files call Ireland's winter its daylight time.
func (z *Zone) IsDaylight(moment time.Time) bool {
	moment = moment.In(z.Location)
	if daylight := Load(Shared, "zones")[z.period(moment)+"_dstOffset"]; daylight != "" {
		return strings.HasPrefix(moment.Format("-07:00"), daylight)
	}
	return moment.IsDST()
}

// HasDaylightNear looks half a year each way.
func (z *Zone) HasDaylightNear(moment time.Time) bool {
	for days := -184; days <= 184; days += 23 {
		if z.IsDaylight(moment.AddDate(0, 0, days)) {
			return true
		}
	}
	return false
}

// UsualZone returns the zone that stands for a metazone in a region, or else in the world. It may be nil.
func UsualZone(metazone, region string) *Zone {
	usual := zones().usual
	return FindZone(cmp.Or(usual[metazone+"/"+region], usual[metazone+"/001"]))
}

// StandsForRegion is true of a region's only zone, or its main one.
func (z *Zone) StandsForRegion() bool {
	return zones().inRegion[z.Region] == 1 || Load(Shared, "zones")["primaryZones/"+z.Region] == z.ID
}
