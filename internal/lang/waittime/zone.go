package waittime

import (
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // zone names work on a machine that has no zone files

	"github.com/attacca-engine/attacca/internal/base/fault"
)

var offsetForm = regexp.MustCompile(`^(?:GMT|UTC)?([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?$`)

// abbreviations gives hours east of UTC. An abbreviation is one offset all year: PST in July
// is still -8. The zone files cannot answer this, as they list regions and not abbreviations.
var abbreviations = map[string]float64{
	"UTC": 0, "GMT": 0, "Z": 0,
	"HST": -10, "AKST": -9, "AKDT": -8, "PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5,
	"EST": -5, "EDT": -4, "AST": -4, "ADT": -3, "NST": -3.5, "NDT": -2.5, "BRT": -3, "ART": -3,
	"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3,
	"WAT": 1, "CAT": 2, "SAST": 2, "EAT": 3,
	"GST": 4, "PKT": 5, "IST": 5.5, "ICT": 7, "WIB": 7, "SGT": 8, "HKT": 8, "PHT": 8, "JST": 9, "KST": 9,
	"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}

// namedZone reads an abbreviation, an offset, a region, or words as they are meant around a day.
func namedZone(name string, day time.Time) (*time.Location, error) {
	upper := strings.ToUpper(name)
	if hours, ok := abbreviations[upper]; ok {
		return time.FixedZone(upper, int(hours*3600)), nil
	}
	if match := offsetForm.FindStringSubmatch(upper); match != nil {
		hours, _ := strconv.Atoi(match[1] + match[2])
		minutes, _ := strconv.Atoi(match[1] + "0" + match[3])
		return time.FixedZone(upper, hours*3600+minutes*60), nil
	}
	if zone, err := time.LoadLocation(name); err == nil {
		return zone, nil
	}
	if zone := zoneInWords(name, day); zone != nil {
		return zone, nil
	}
	return nil, fault.Invalid("%.60q is not a time zone: give one such as PST, GMT+04:00, Europe/Paris or Pacific Standard Time", name)
}
