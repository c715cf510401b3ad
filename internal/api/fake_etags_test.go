package api

import "context"

func (fakeAlerts) ETag(context.Context, string) (string, error)    { return `"alert"`, nil }
func (fakeSchedules) ETag(context.Context, string) (string, error) { return `"schedule"`, nil }
func (fakeRollouts) ETag(context.Context, string) (string, error)  { return `"rollout"`, nil }
