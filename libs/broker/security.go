package broker

import (
	"errors"

	"github.com/confluentinc/confluent-kafka-go/v2/kafka"
)

const noSASL = "none"

// SASL says how to log in to the brokers.
type SASL struct {
	Mechanism string `yaml:"mechanism" oneof:"none PLAIN SCRAM-SHA-256 SCRAM-SHA-512" doc:"How to log in. PLAIN sends the password as it is, so use it with TLS."`
	Username  string `yaml:"username"  doc:"The user to log in as."`
	Password  string `yaml:"password"  secret:"true" doc:"That user's password."`
}

// addSecurity sets the properties for TLS and SASL.
func (c Config) addSecurity(properties kafka.ConfigMap) error {
	// librdkafka reads the files itself. This names the setting if one is unusable.
	encryption, err := c.TLS.Client("kafka")
	if err != nil {
		return err
	}
	protocol := "plaintext"
	if encryption != nil {
		protocol = "ssl"
		properties["ssl.endpoint.identification.algorithm"] = "https"
		for name, path := range map[string]string{"ssl.ca.location": c.TLS.CA, "ssl.certificate.location": c.TLS.Cert, "ssl.key.location": c.TLS.Key} {
			if path != "" {
				properties[name] = path
			}
		}
	}
	switch login := c.SASL; {
	case login == SASL{Mechanism: noSASL}:
	case login.Mechanism == noSASL || login.Username == "" || login.Password == "":
		return errors.New("settings kafka.sasl.mechanism, kafka.sasl.username and kafka.sasl.password go together: set all three or none")
	default:
		protocol = "sasl_" + protocol
		properties["sasl.mechanisms"], properties["sasl.username"], properties["sasl.password"] = login.Mechanism, login.Username, login.Password
	}
	properties["security.protocol"] = protocol
	return nil
}
