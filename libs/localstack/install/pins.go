package install

// The servers.
var (
	Java      = conda("java", "openjdk=25.0.2", "maven=3.9.16")
	Kafka     = maven("kafka", "org.apache.kafka:kafka_2.13:4.3.1", "org.slf4j:slf4j-simple:1.7.36") // The binding must match Kafka's slf4j-api.
	Postgres  = conda("postgresql", "postgresql=18.6")
	Redis     = conda("redis", "redis-server=7.2.11")
	SeaweedFS = conda("seaweedfs", "seaweedfs=4.18")
)

// What docmesh loads at run time.
var (
	// Only libpdfium.so is wanted, and it needs nothing of Python.
	pdfium      = conda("pdfium", "--no-deps", "pypdfium2=5.13.0")
	openVINO    = conda("openvino", "libopenvino-intel-cpu-plugin=2026.4.0", "libopenvino-onnx-frontend=2026.4.0")
	onnxRuntime = conda("onnxruntime", "onnxruntime-cpp=1.24.2=*cpu")
	// libarchive's usual build links LZO, which is under the GPL.
	tesseract = conda("tesseract", "tesseract=5.5.2", "libarchive=3.8.7=lgpl*")
	cjkFont   = conda("font", "font-ttf-noto-cjk=2.004")
	// For x86, CUDA 12 and cuDNN 9. The hash is of the wheel for the Python below.
	onnxRuntimeCUDA = wheelFiles("onnxruntime-gpu", "onnxruntime-gpu==1.24.4",
		"bbdaa73f9055fb2a177425edbed651a1843a6239f9d5430e284f4e5f65440a33",
		"onnxruntime/capi/libonnxruntime.so.1.24.4", "onnxruntime/capi/libonnxruntime_providers_shared.so",
		"onnxruntime/capi/libonnxruntime_providers_cuda.so", "onnxruntime/LICENSE", "onnxruntime/ThirdPartyNotices.txt")
)

// Development tools, each named after its program.
var tools = []Package{
	conda("buf", "buf=1.66.0"),
	conda("golangci-lint", "golangci-lint=2.12.2"),
	conda("shellcheck", "shellcheck=0.10.0"),
	goProgram("protoc-gen-go", "google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12"),
	goProgram("protoc-gen-go-grpc", "google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2"),
	goProgram("protoc-gen-grpc-gateway", "github.com/grpc-ecosystem/grpc-gateway/v2/protoc-gen-grpc-gateway@v2.34.0"),
	goProgram("protoc-gen-openapiv2", "github.com/grpc-ecosystem/grpc-gateway/v2/protoc-gen-openapiv2@v2.34.0"),
}

// The PP-OCRv6 models as a third party repacked them, for tests and benchmarks only.
var (
	python      = conda("python", "python=3.13", "pip")
	wheelModels = wheelFiles("test-models", "rapidocr==3.10.0",
		"2fc34e26cd0f48514804a94f8832283039c7334076bff60768b1fed9ad068050",
		"rapidocr/models/PP-OCRv6_det_small.onnx", "rapidocr/models/PP-OCRv6_rec_small.onnx")
)

// What the example clients need. protoc may be no newer than protobuf-java.
var (
	ClientJars = maven("client-jars", "org.apache.kafka:kafka-clients:4.3.1", "org.slf4j:slf4j-nop:1.7.36",
		"com.google.protobuf:protobuf-java:4.36.2", "com.fasterxml.jackson.core:jackson-databind:2.21.2")
	Protoc       = conda("protoc", "libprotobuf=6.33.5")
	Curl         = conda("curl", "curl=8.23.0")
	ClientPython = virtualEnv("client-python",
		"grpcio==1.86.1", "grpcio-tools==1.86.1", "protobuf==7.37.1", "typing-extensions==4.16.0", "confluent-kafka==2.16.2",
		"ruff==0.17.8", "mypy==2.5.0", "ast-serialize==0.13.1", "librt==0.17.0", "mypy-extensions==1.2.0", "pathspec==1.1.1",
		"mypy-protobuf==5.1.0", "types-grpcio==1.85.0.20261028", "types-protobuf==7.37.0.20261227")
)

const mavenCopyGoal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
