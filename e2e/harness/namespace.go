package harness

// CreateNamespace makes a namespace, and returns a client of it.
func (c *Client) CreateNamespace(name string) *Client {
	c.t.Helper()
	c.Must("POST", "/namespaces", map[string]string{"name": name}, nil)
	return c.In(name)
}

// In returns a client of a namespace.
func (c *Client) In(namespace string) *Client {
	in := *c
	in.URL += "/ns/" + namespace
	return &in
}

// ScenarioNamespace makes a namespace that may name the events which the scenarios do, and returns a client of it.
func (c *Client) ScenarioNamespace() *Client {
	c.t.Helper()
	c.Must("POST", "/namespaces", `{"name": "team", "grants": {"events": ["kafka:*"]}}`, nil)
	return c.In("team")
}
