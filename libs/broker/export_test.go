package broker

// LoseBrokers leaves the client with a connection that knows only the given address.
func (c *Client) LoseBrokers(nowhere string) error {
	config := c.config
	config.Brokers = nowhere
	lost, err := connect(config, c.broken)
	if err == nil {
		c.current.Swap(lost).close()
	}
	return err
}
