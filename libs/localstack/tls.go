package localstack

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

// Certificates are PEM texts with which the servers speak TLS, for tests.
type Certificates struct {
	// CA has signed Cert, which names 127.0.0.1, and the certificates of clients.
	CA, Cert, Key string
}

// TLSEndpoints are the further addresses of a stack that has Certificates.
// Its PostgreSQL keeps its port, and takes only TLS with a client certificate.
type TLSEndpoints struct {
	// Kafka and Redis want a client certificate.
	Kafka, Redis string
	// KafkaSASL takes KafkaUser and KafkaPassword with PLAIN or SCRAM.
	KafkaSASL, KafkaUser, KafkaPassword string
	S3                                  string
}

const kafkaUser = "docmesh"

// TLSEndpoints returns the present addresses. Ask after Start, which may move a port.
func (s *Stack) TLSEndpoints() TLSEndpoints {
	return TLSEndpoints{
		Kafka: address(s.port("kafka/tls")), Redis: address(s.port("redis/tls")), S3: address(s.port("s3/tls")),
		KafkaSASL: address(s.port("kafka/sasl")), KafkaUser: kafkaUser, KafkaPassword: s.state.Secrets.Kafka,
	}
}

// tlsAddition is what a server needs beyond its plain set-up. It is empty without Certificates.
type tlsAddition struct {
	// config goes at the end of the server's configuration file.
	config string
	// args go to the server, except that Kafka's go to the tool that formats its data.
	args []string
}

// The later of two lines for one property wins.
const kafkaTLSProperties = `listeners=PLAINTEXT://%[1]s,CONTROLLER://%[2]s,SSL://%[3]s,SASL_SSL://%[4]s
advertised.listeners=PLAINTEXT://%[1]s,SSL://%[3]s,SASL_SSL://%[4]s
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SSL:SSL,SASL_SSL:SASL_SSL
ssl.keystore.type=PEM
ssl.keystore.location=server.pem
ssl.truststore.type=PEM
ssl.truststore.location=ca.pem
ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%[5]s="%[6]s";
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
`

func (s *Stack) tls(name Name) (addition tlsAddition) {
	if s.config.Certificates == nil {
		return addition
	}
	switch at := s.TLSEndpoints(); name {
	case Kafka:
		addition.config = fmt.Sprintf(kafkaTLSProperties,
			s.Address(Kafka), address(s.port("kafka/controller")), at.Kafka, at.KafkaSASL, at.KafkaUser, at.KafkaPassword)
		for _, mechanism := range []string{"SCRAM-SHA-256", "SCRAM-SHA-512"} {
			addition.args = append(addition.args, "--add-scram", fmt.Sprintf("%s=[name=%s,password=%s]", mechanism, at.KafkaUser, at.KafkaPassword))
		}
	case Postgres:
		addition.args = strings.Fields(fmt.Sprintf(
			"--ssl=on --ssl_ca_file=%[1]sca.pem --ssl_cert_file=%[1]sserver.pem --ssl_key_file=%[1]sserver.pem --hba_file=%[1]stls.hba", inheritedFolder))
	case Redis:
		addition.config = fmt.Sprintf("tls-port %d\ntls-ca-cert-file ca.pem\ntls-cert-file server.pem\ntls-key-file server.pem\n", s.port("redis/tls"))
	case S3:
		addition.args = []string{fmt.Sprint("-s3.port.https=", s.port("s3/tls")), "-s3.cert.file=server.pem", "-s3.key.file=server.pem"}
	}
	return addition
}

func (s *Stack) tlsPortKeys(name Name) []string {
	if s.config.Certificates == nil {
		return nil
	}
	return map[Name][]string{Kafka: {"kafka/tls", "kafka/sasl"}, Redis: {"redis/tls"}, S3: {"s3/tls"}}[name]
}

// writeCertificates gives each server its own copy.
func (s *Stack) writeCertificates() (err error) {
	if s.config.Certificates == nil {
		return nil
	}
	for _, name := range Servers {
		files := map[string]string{"ca.pem": s.config.Certificates.CA, "server.pem": s.config.Certificates.Key + s.config.Certificates.Cert}
		if name == Postgres {
			files["tls.hba"] = "hostssl all all all scram-sha-256 clientcert=verify-ca\n"
		}
		for file, content := range files {
			err = errors.Join(err, s.writeServerFile(name, file, content))
			if name == Postgres && os.Geteuid() == 0 {
				err = errors.Join(err, os.Lchown(s.path(string(name), file), nobody, nobody))
			}
		}
	}
	return err
}
