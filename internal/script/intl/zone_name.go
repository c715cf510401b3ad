package intl

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/cldr"
)

// zoneName writes the fields z, v and O, as TR35 describes under "Using Time Zone Names".
func (f *DateTimeFormat) zoneName(t token, moment time.Time) string {
	length, name := "short", ""
	if t.width == 4 {
		length = "long"
	}
	switch {
	case t.letter == 'v':
		name = cmp.Or(f.genericName(length, moment), f.locationName())
	case t.letter == 'z' && f.zone.IsDaylight(moment):
		name = f.listedName(length+"/daylight", moment)
	case t.letter == 'z':
		name = f.listedName(length+"/standard", moment)
	}
	return cmp.Or(name, f.offsetName(moment, t.width == 4))
}

func (f *DateTimeFormat) listedName(form string, moment time.Time) string {
	return f.table("zones").First("zone/"+f.zone.ID+"/"+form, "metazone/"+f.zone.Metazone(moment)+"/"+form)
}

func (f *DateTimeFormat) offsetName(moment time.Time, long bool) string {
	names := f.table("zones")
	_, offset := moment.Zone()
	form, negative, _ := strings.Cut(names["hourFormat"], ";")
	if offset < 0 {
		form, offset = negative, -offset
	}
	sign, rest, _ := strings.Cut(form, "H")
	separator := strings.Trim(rest, "Hm")
	text := fmt.Sprint(offset / 3600)
	if long {
		text = padLeft(text, 2)
	}
	if long || offset%3600 != 0 {
		text += fmt.Sprintf("%s%02d", separator, offset/60%60)
	}
	if offset%60 != 0 {
		text += fmt.Sprintf("%s%02d", separator, offset%60)
	}
	return fill(names["gmtFormat"], sign+text)
}

func (f *DateTimeFormat) genericName(length string, moment time.Time) string {
	names, metazone := f.table("zones"), f.zone.Metazone(moment)
	if own := names["zone/"+f.zone.ID+"/"+length+"/generic"]; own != "" || metazone == "" {
		return own
	}
	generic := names["metazone/"+metazone+"/"+length+"/generic"]
	if standard := f.listedName(length+"/standard", moment); standard != "" && !f.zone.HasDaylightNear(moment) {
		return standard
	}
	// A zone that keeps another time than most of its metazone is told apart by its place.
	usual := cldr.UsualZone(metazone, f.region)
	if generic == "" || usual == nil || offsetAt(moment) == offsetAt(moment.In(usual.Location)) {
		return generic
	}
	place := f.city()
	if cldr.UsualZone(metazone, f.zone.Region).ID == f.zone.ID {
		place = names["territories/"+f.zone.Region]
	}
	return fill(names["fallbackFormat"], place, generic)
}

func offsetAt(moment time.Time) int {
	_, offset := moment.Zone()
	return offset
}

func (f *DateTimeFormat) locationName() string {
	names := f.table("zones")
	switch {
	case f.zone.Region == "":
		return ""
	case f.zone.StandsForRegion():
		return fill(names["regionFormat"], names["territories/"+f.zone.Region])
	}
	return fill(names["regionFormat"], f.city())
}

func (f *DateTimeFormat) city() string {
	return cmp.Or(f.table("zones")["zone/"+f.zone.ID+"/exemplarCity"], strings.ReplaceAll(path.Base(f.zone.ID), "_", " "))
}
