package query_test

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/query"
)

type row struct{}

func (row) Text(field query.Field) string {
	return map[query.Field]string{query.CorrelationID: "cart-aba", "labels.city": "oslo"}[field]
}

func (row) Number(field query.Field) int64 { return map[query.Field]int64{query.StartTime: 5}[field] }

func TestAQueryHoldsForARowInMemory(t *testing.T) {
	for text, want := range map[string]bool{
		"":                     true,
		"labels.city = oslo":   true,
		`labels."city" = oslo`: true,
		`labels.'a b' = oslo OR labels."x\"" IS NOT NULL`: false,
		"labels.city != oslo":                             false,
		"labels.none != oslo":                             true,
		"labels.city IN (a, b)":                           false,
		"labels.none IS NULL":                             true,
		"endTime IS NOT NULL":                             false,
		"skills.a.version < 2":                            true,
		"startTime > 5":                                   false,
		"correlationId = 'c*-*a'":                         true,
		"correlationId = '*ab*ba'":                        false,
		"correlationId = 'c*x*'":                          false,
		"correlationId STARTS_WITH 'cart'":                true,
		"startTime BETWEEN 5 AND 6 AND (labels.city = rome OR labels.city = oslo)": true,
		"startTime BETWEEN 5 AND 6 AND labels.city = rome":                         false,
	} {
		e, err := query.Parse(query.Workflows, text)
		if err != nil || e.Holds(row{}) != want {
			t.Errorf("%s: want %t; error %v", text, want, err)
		}
	}
}
