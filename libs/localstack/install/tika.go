package install

// Tika is Apache Tika with its standard parsers, a peer in the benchmark.
var Tika = maven("tika", "org.apache.tika:tika-core:3.3.3", "org.apache.tika:tika-parsers-standard-package:3.3.3",
	"org.slf4j:slf4j-nop:2.0.17")
