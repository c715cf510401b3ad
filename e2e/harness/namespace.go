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
