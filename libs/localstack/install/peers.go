package install

// The benchmark's peers from PyPI, each with what it needs listed after it. openvino-telemetry
// is left out on purpose: without it, OpenVINO's Python package reports nothing.
var (
	// Python runs the drivers that need no package.
	Python   = python
	RapidOCR = virtualEnv("rapidocr", "rapidocr==3.10.0", "onnxruntime==1.32.0", "openvino==2026.5.1",
		"PyYAML==6.0.5", "certifi==2026.10.19.post1", "charset-normalizer==3.5.3", "colorlog==6.12.0", "flatbuffers==26.12.11",
		"idna==3.22", "numpy==2.5.5", "omegaconf==2.4.0", "opencv-python-headless==5.1.0.95", "packaging==26.4", "pillow==13.1.0",
		"protobuf==7.37.1", "pyclipper==1.4.0", "requests==2.34.2", "shapely==2.2.0", "six==1.17.0", "tqdm==4.70.2", "urllib3==2.8.1")
	RapidOCRLite = virtualEnv("rapidocrlite", "rapidocrlite==5.0.0a15",
		"PyYAML==6.0.5", "certifi==2026.10.19.post1", "charset-normalizer==3.5.3", "idna==3.22", "numpy==2.6.0", "pillow==13.1.0",
		"requests==2.34.2", "tqdm==4.70.2", "urllib3==2.8.1")
	TurboOCRCPU = virtualEnv("turboocr-cpu", "turboocr-engine-cpu==4.0.0a8",
		"charset-normalizer==3.5.3", "numpy==2.6.0", "opencv-python-headless==5.1.0.95", "pillow==13.1.0", "pypdfium2==5.16.1", "reportlab==5.2.0")
	TurboOCROpenVINO = virtualEnv("turboocr-openvino", "turboocr-engine-openvino==4.0.0a8", "openvino==2026.2.1",
		"charset-normalizer==3.5.3", "numpy==2.4.6", "opencv-python-headless==5.1.0.95", "pillow==13.1.0", "pypdfium2==5.16.1", "reportlab==5.2.0")
	LiteParse = virtualEnv("liteparse", "liteparse==2.21.1")
	Xberg     = virtualEnv("xberg", "xberg==1.3.9")
	PDFOxide  = virtualEnv("pdf-oxide", "pdf-oxide==0.3.78")
)
