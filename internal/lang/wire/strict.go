package wire

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/model"
)

// strictReaders refuse unknown fields in the formats that are Attacca's own, where no SDK adds fields and a typo changes the meaning.
// Conductor's formats inside them, such as a skill's tasks, stay lenient.
var strictReaders = json.JoinUnmarshalers(
	strict[model.Skill](), strict[model.SkillAction](), strict[model.Signal](), strict[model.RolloutRequest](), strict[model.RolloutPercent](),
	strict[model.UpgradeRequest](),
	strict[model.AlertRule](), strict[model.Callback](), strict[model.BackfillRequest](), strict[model.Concurrency](),
	strict[model.Heartbeat](), strict[model.PublishRequest](), strict[model.HandlerTestRequest](), strict[model.Key](),
	strict[model.Namespace](), strict[model.Grants](), json.UnmarshalFromFunc(checkWholeQuotas),
	strict[model.Job](), strict[model.JobSchedule](), strict[model.JobUpstream](), strict[model.PlainTask](), strict[model.RedoRequest](), strict[model.Answer](),
	strict[model.TaskHeartbeat](), strict[model.BulkStart](), strict[model.AwaitRequest](), strict[model.WatchRequest](),
)

// strict looks ahead at an object's keys, and then hands it on to the library's own reading.
func strict[T any]() *json.Unmarshalers {
	known := fieldNames(reflect.TypeFor[T]())
	return json.UnmarshalFromFunc(func(dec *jsontext.Decoder, _ *T) error {
		if err := checkKeys(bytes.TrimLeft(dec.UnreadBuffer(), ":, \t\r\n"), known); err != nil {
			return err
		}
		return errors.ErrUnsupported
	})
}

// checkWholeQuotas refuses the fraction that an integer's reader drops, since a quota of 0.5 would then be none.
func checkWholeQuotas(dec *jsontext.Decoder, _ *model.Namespace) error {
	var given map[string]any
	_ = json.UnmarshalDecode(jsontext.NewDecoder(bytes.NewReader(bytes.TrimLeft(dec.UnreadBuffer(), ":, \t\r\n"))), &given) // the library's reading refuses the rest
	for _, name := range []string{"maxOpenRuns", "startsPerSecond"} {
		if quota, _ := given[name].(float64); quota != math.Trunc(quota) {
			return fmt.Errorf("%s must be a whole number, and is %v", name, quota)
		}
	}
	return errors.ErrUnsupported
}

// CheckFields refuses an object with a key that a T does not have. It is for a document whose values may still be expressions.
func CheckFields[T any](object []byte) error {
	return checkKeys(object, fieldNames(reflect.TypeFor[T]()))
}

func fieldNames(t reflect.Type) (names []string) {
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// UnknownFieldError names a key that a format does not have.
type UnknownFieldError struct{ Key, Nearest string }

func (e *UnknownFieldError) Error() string {
	return fmt.Sprintf("%s is not a known field; the nearest is %q", excerpt(e.Key), e.Nearest)
}

// checkKeys reads the first value of data, which is well-formed. What is no object is left for the decoder to refuse.
func checkKeys(data []byte, known []string) error {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), allowLoneSurrogates, jsontext.AllowDuplicateNames(true))
	if token, _ := dec.ReadToken(); token.Kind() != '{' {
		return nil
	}
	for dec.PeekKind() == '"' {
		token, _ := dec.ReadToken()
		if key := token.String(); !slices.Contains(known, key) {
			nearest, _ := Nearest(key, known)
			return &UnknownFieldError{Key: key, Nearest: nearest}
		}
		if err := dec.SkipValue(); err != nil {
			return err
		}
	}
	return nil
}

// Nearest returns the known name that is most like a word, and whether the word could be a misspelling of it.
func Nearest(word string, known []string) (nearest string, isNear bool) {
	word = strings.ToLower(fmt.Sprintf("%.60s", word))
	least := math.MaxInt
	for _, name := range known {
		if distance := levenshtein.ComputeDistance(word, strings.ToLower(name)); distance < least {
			nearest, least = name, distance
		}
	}
	return nearest, least < len(word) && least <= max(2, len(word)/3)
}
