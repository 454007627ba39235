package localstack

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/docmesh/docmesh/libs/localstack/install"
)

// The voters are listed here and not in the formatted data, so that the controller's port may change.
const kafkaProperties = `process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://%[1]s,CONTROLLER://%[2]s
advertised.listeners=PLAINTEXT://%[3]s
controller.listener.names=CONTROLLER
controller.quorum.voters=1@%[2]s
auto.create.topics.enable=false
group.initial.rebalance.delay.ms=0
offsets.topic.replication.factor=1
offsets.topic.num.partitions=4
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=4
share.coordinator.state.topic.replication.factor=1
share.coordinator.state.topic.min.isr=1
log.cleaner.dedupe.buffer.size=16777216
`

// apiVersionsRequest is Kafka's smallest request: length 10, API 18, version 0, correlation 1, no client id.
const apiVersionsRequest = "\x00\x00\x00\x0a" + "\x00\x12" + "\x00\x00" + "\x00\x00\x00\x01" + "\xff\xff"

func (s *Stack) kafka(ctx context.Context) (program, error) {
	java, err := s.cache.Ensure(ctx, install.Java)
	if err != nil {
		return program{}, err
	}
	jars, err := s.cache.Ensure(ctx, install.Kafka)
	if err != nil {
		return program{}, err
	}
	jvm := func(args ...string) *exec.Cmd {
		return s.serverCommand(Kafka, filepath.Join(java, "bin", "java"), append([]string{
			// A quick start and a small footprint matter more here than peak throughput.
			"-Xms128m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
			"-XX:+ExitOnOutOfMemoryError", "-Djava.net.preferIPv4Stack=true",
			"-Dorg.slf4j.simpleLogger.showDateTime=true", "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd'T'HH:mm:ss.SSS",
			"-cp", filepath.Join(jars, "*"),
		}, args...)...)
	}
	broker := s.Address(Kafka)
	properties := fmt.Sprintf(kafkaProperties, broker, address(s.port("kafka/controller")), cmp.Or(s.config.KafkaAdvertised, broker))
	properties += s.tls(Kafka).config
	properties += s.config.KafkaProperties
	configure := func(dataFolder string) error {
		return s.writeServerFile(Kafka, "server.properties", properties+"log.dirs="+dataFolder+"\n")
	}
	format := func() error {
		if err := configure(stagingFolder); err != nil {
			return err
		}
		clusterID := rand.Text()[:21] + "A" // Sixteen bytes in base64.
		tool := jvm("kafka.tools.StorageTool", "format", "--config", "server.properties", "--cluster-id", clusterID)
		tool.Args = append(tool.Args, s.tls(Kafka).args...)
		return install.Run(tool)
	}
	return program{
		cmd:      jvm("kafka.Kafka", "server.properties"),
		revision: properties,
		prepare: func() error {
			if err := s.formatOnce(Kafka, format); err != nil {
				return err
			}
			return configure("data")
		},
		ready: func(ctx context.Context) error { return answers(ctx, broker, apiVersionsRequest) },
	}, nil
}
