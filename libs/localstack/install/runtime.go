package install

import (
	"context"
	"runtime"
	"slices"
)

// Native is a package that docmesh loads at run time.
type Native struct {
	Package
	// Links maps each name that package native is asked for to a pattern of the file in the package.
	Links map[string]string
	// Opens has the patterns of other files that are needed, though no library names them as a dependency.
	Opens []string
}

// Natives returns what each part of docmesh loads on this processor. The libraries of "gpu" replace those of "ocr".
func Natives() map[string][]Native {
	const onnxRuntimeName = "lib/libonnxruntime.so"
	parts := map[string][]Native{
		"parser": {
			{Package: pdfium, Links: map[string]string{"lib/libpdfium.so": "lib/python*/site-packages/pypdfium2_raw/libpdfium.so"}},
			{Package: cjkFont, Links: map[string]string{"share/fonts/NotoSansCJKsc-VF.ttf": "fonts/NotoSansCJKsc-VF.ttf"}},
		},
		"ocr": {{Package: onnxRuntime, Links: map[string]string{onnxRuntimeName: "lib/libonnxruntime.so"}}},
		"tesseract": {{
			Package: tesseract, Links: map[string]string{"bin/tesseract": "bin/tesseract", "share/tessdata": "share/tessdata"},
			Opens: []string{"share/tessdata/chi_sim*.traineddata", "share/tessdata/eng.traineddata"},
		}},
	}
	if runtime.GOARCH == "amd64" {
		parts["ocr"] = append(parts["ocr"], Native{
			Package: openVINO, Links: map[string]string{"lib/libopenvino_c.so": "lib/libopenvino_c.so.????"},
			Opens: []string{"lib/openvino-*/libopenvino_intel_cpu_plugin.so", "lib/libopenvino_onnx_frontend.so.????", "lib/libtbbmalloc.so.?"},
		})
		parts["gpu"] = []Native{{
			Package: onnxRuntimeCUDA, Links: map[string]string{onnxRuntimeName: "libonnxruntime.so.*"},
			Opens: []string{"libonnxruntime_providers_*.so"},
		}}
	}
	return parts
}

// Runtime installs what docmesh loads without a GPU, where package native looks for it.
func (c Cache) Runtime(ctx context.Context) (string, error) {
	var links []link
	parts := Natives()
	for _, native := range slices.Concat(parts["parser"], parts["ocr"], parts["tesseract"]) {
		for name, pattern := range native.Links {
			links = append(links, link{name, native.Package, pattern})
		}
	}
	return c.linkAll(ctx, "runtime", links)
}
