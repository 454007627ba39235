package gateway

import (
	"errors"
	"time"
)

// Config says where the gateway listens and what it allows.
type Config struct {
	Listen  string `yaml:"listen"   doc:"Address for gRPC and HTTP, which share one port."`
	TLSCert string `yaml:"tls_cert" doc:"PEM file with the certificate and its chain. A renewed file is picked up without a restart."`
	TLSKey  string `yaml:"tls_key"  doc:"PEM file with the certificate's private key."`

	Rate       float64       `yaml:"rate"        min:"0"    doc:"Calls a second for each token, on each replica, with bursts of as many; 0 means no limit."`
	Transfers  int           `yaml:"transfers"   min:"1"    doc:"Most uploads and downloads at once on each replica. A large one takes its size in the temporary folder."`
	Timeout    time.Duration `yaml:"timeout"     min:"10ms" doc:"How long a call waits for PostgreSQL or Kafka, and for a client's next byte."`
	MaxReplays int32         `yaml:"max_replays" min:"1"    doc:"Most replays of one task or refused message, unless the request names another number."`

	UploadPrefix    string        `yaml:"upload_prefix"    doc:"Where in the bucket the uploaded copies go."`
	UploadRetention time.Duration `yaml:"upload_retention" min:"0s"   doc:"How long an uploaded copy stays after its task has ended; 0s keeps it until the task is deleted."`
	AuditRetention  time.Duration `yaml:"audit_retention"  min:"1s"   doc:"How long operator actions and revoked tokens stay on record."`
	SweepInterval   time.Duration `yaml:"sweep_interval"   min:"10ms" doc:"Time between looks for uploaded copies and records to remove."`
}

// DefaultConfig listens on loopback and removes no upload.
func DefaultConfig() Config {
	return Config{
		Listen: "127.0.0.1:8080",
		Rate:   2000, Transfers: 64, Timeout: 30 * time.Second, MaxReplays: 3,
		UploadPrefix: "docmesh-uploads/", AuditRetention: 400 * 24 * time.Hour, SweepInterval: time.Hour,
	}
}

func (c Config) validate() error {
	switch {
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("settings gateway.tls_cert and gateway.tls_key go together: set both or neither")
	case c.UploadPrefix == "":
		return errors.New("setting gateway.upload_prefix is empty: want a prefix that none of your own objects has")
	default:
		return nil
	}
}
