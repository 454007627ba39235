package install

// JavaConsumer is what the benchmark's Java consumer needs beside Tika.
var JavaConsumer = maven("java-consumer", "org.apache.kafka:kafka-clients:4.3.1", "software.amazon.awssdk:s3:2.31.78",
	"org.postgresql:postgresql:42.7.7", "com.fasterxml.jackson.core:jackson-databind:2.21.2")
