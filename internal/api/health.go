package api

import "net/http"

type health struct {
	HealthResults           []healthResult `json:"healthResults"`
	SuppressedHealthResults []healthResult `json:"suppressedHealthResults"`
	Healthy                 bool           `json:"healthy"`
}

type healthResult struct {
	Healthy      bool   `json:"healthy"`
	ErrorMessage string `json:"errorMessage"`
}

type actuatorHealth struct {
	Status string `json:"status"`
}

func (c *call) checkHealth() error {
	if c.Healthy == nil {
		return nil
	}
	err := c.Healthy(c.ctx)
	if err != nil {
		c.writer.Header().Set("Retry-After", "1")
	}
	return err
}

func getHealth(c *call) error {
	if err := c.checkHealth(); err != nil {
		return c.sendStatus(http.StatusServiceUnavailable, health{HealthResults: []healthResult{{ErrorMessage: err.Error()}}})
	}
	return c.sendJSON(health{Healthy: true}, nil)
}

func getActuatorHealth(c *call) error {
	if c.checkHealth() != nil {
		return c.sendStatus(http.StatusServiceUnavailable, actuatorHealth{Status: "DOWN"})
	}
	return c.sendJSON(actuatorHealth{Status: "UP"}, nil)
}

// getLiveness ignores the store: restarting a node does not bring a database back.
func getLiveness(c *call) error { return c.sendJSON(actuatorHealth{Status: "UP"}, nil) }
