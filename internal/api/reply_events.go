package api

import (
	"net/http"
	"time"
)

var eventsType = []string{"text/event-stream"}

func (r *reply) SendEvents(events []byte) error {
	if !r.begun() {
		r.begin(http.StatusOK, eventsType)
	}
	// The client's time begins anew with each part. Only a test's recorder has no deadline to set.
	control := http.NewResponseController(r.writer)
	_ = control.SetWriteDeadline(time.Now().Add(r.call.Limits.ClientTimeout))
	if _, err := r.writer.Write(events); err != nil {
		return err
	}
	return control.Flush()
}
