package notify

import (
	"errors"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

func TestFailuresBackOffForADay(t *testing.T) {
	d := &delivery{State: model.DeliveryPending, Since: 1, Next: 1}
	var waits []time.Duration
	for d.State == model.DeliveryPending {
		now := d.Next
		if d.conclude(errors.New("down"), now, 0); d.Next == 0 {
			if lasted := time.Duration(now) * time.Millisecond; lasted < giveUpAfter || lasted > giveUpAfter+maxBackoff {
				t.Errorf("it was given up after %s", lasted)
			}
		} else {
			waits = append(waits, time.Duration(d.Next-now)*time.Millisecond)
		}
	}
	if waits[0] != time.Second || waits[2] != 4*time.Second || waits[len(waits)-1] != time.Hour || d.State != model.DeliveryFailed {
		t.Errorf("it is %s after the waits %v", d.State, waits)
	}
}

func TestAPermanentFailureIsNotRetried(t *testing.T) {
	d := &delivery{State: model.DeliveryPending}
	if d.conclude(fault.Invalid("no such broker"), 5, 0); d.State != model.DeliveryFailed || d.Next != 0 || d.LastError != "no such broker" {
		t.Errorf("got %+v", d)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, options := range []Options{
		{Secret: "whsec_not base64"}, {Secret: "whsec_AA=="}, {Secret: oldKey + ",whsec_"},
		{Listeners: Listeners{WorkflowURL: "example"}}, {Listeners: Listeners{WorkflowEvents: []string{"done"}}},
		{Listeners: Listeners{TaskStatuses: []string{"failed"}}}, {Listeners: Listeners{KafkaTopics: map[string]string{"x": "y"}}},
	} {
		if options.Check() == nil {
			t.Errorf("%+v is accepted", options)
		}
	}
	if err := (Options{Listeners: Listeners{WorkflowEvents: []string{"RUNNING", "FINALIZED"}}}).Check(); err != nil {
		t.Error(err)
	}
}
