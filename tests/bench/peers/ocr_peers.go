package peers

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/docmesh/docmesh/libs/inference/onnx"
	"github.com/docmesh/docmesh/libs/localstack/install"
	"github.com/docmesh/docmesh/libs/native"
	"github.com/docmesh/docmesh/libs/ocr/engines"
	"github.com/docmesh/docmesh/libs/ocr/models"
	"github.com/docmesh/docmesh/libs/ocr/tesseract"
	"github.com/docmesh/docmesh/tests/bench/measure"
)

const (
	tesseractName = "Tesseract"
	// unknownLanguage is Tesseract's data for a file whose language no manifest gives.
	unknownLanguage = "chi_sim+eng"
	// detectionSide is the longer side, in pixels, at which tuned peers look for lines.
	detectionSide = 960
)

// ocrNotRun lists what the peers offer and the benchmark does not install.
var ocrNotRun = []string{
	"PP-OCRv6 tiny, which is TurboOCR's default model and an option of rapidocr and rapidocrlite: no package holds it. " +
		"All of these run the PP-OCRv6 small pair from the rapidocr wheel.",
	"TurboOCR's line classifier, which is off by default and in no package. Without it, a page that is upside down is misread.",
	"rapidocrlite's bundled `lite` models: their licence bars makers of competing products.",
	"liteparse's ocria-nano models: they are a separate download, under a licence of their own. It runs with its built-in Tesseract.",
}

func ocrContenders(ctx context.Context, o measure.Options) (own contender, peers []contender, err error) {
	status, err := engines.Status(measure.OCRConfig())
	if err != nil {
		return contender{}, nil, err
	}
	origin := "PaddlePaddle's repositories on huggingface.co"
	if status.Source == string(models.Wheel) {
		origin = "the rapidocr wheel"
	}
	own = docmesh(o, true, fmt.Sprintf("defaults: %s on %s, models from %s", status.Engine, status.Runtime, origin))
	ppocr, err := ppocrPeers(ctx, o)
	if err != nil {
		return contender{}, nil, err
	}
	tesseracts, err := tesseractPeers()
	if err != nil {
		return contender{}, nil, err
	}
	for _, peer := range slices.Concat(ppocr, tesseracts) {
		peer.heavy = true
		peers = append(peers, peer.contenders(o)...)
	}
	return own, peers, nil
}

// ppocrPeers are given every model by its path, so that none downloads anything.
func ppocrPeers(ctx context.Context, o measure.Options) ([]pythonPeer, error) {
	dir, err := layOutModels(ctx, o)
	if err != nil {
		return nil, err
	}
	paths := settings{}
	for name, file := range map[string]string{"Det.model_path": "det_small.onnx", "Rec.model_path": "rec_small.onnx", "Cls.model_path": "cls.onnx", "Rec.rec_keys_path": "keys.txt"} {
		paths[name] = filepath.Join(dir, file)
	}
	// On a CPU, batches cost more in padding than they save. The classifier stays, for pages that are
	// upside down, and must be surer than by default, or it turns English lines over.
	lean := settings{"Det.limit_type": "max", "Det.limit_side_len": detectionSide, "Rec.rec_batch_num": 1, "Cls.cls_thresh": 0.99}
	turboSide := fmt.Sprint("DET_MAX_SIDE_LIMIT=", detectionSide)
	return []pythonPeer{{
		program: "rapidocr on ONNX Runtime", script: "run_rapidocr.py", from: install.RapidOCR, always: paths,
		version: pinned(install.RapidOCR, "") + ", ONNX Runtime " + pinned(install.RapidOCR, "onnxruntime"),
		tuning:  lean.with(settings{"EngineConfig.onnxruntime.intra_op_num_threads": 1, "EngineConfig.onnxruntime.enable_cpu_mem_arena": true}),
	}, {
		program: "rapidocr on OpenVINO", script: "run_rapidocr.py", from: install.RapidOCR,
		version:   pinned(install.RapidOCR, "") + ", OpenVINO " + pinned(install.RapidOCR, "openvino"),
		always:    paths.with(settings{"Det.engine_type": "openvino", "Cls.engine_type": "openvino", "Rec.engine_type": "openvino"}),
		tuning:    lean.with(settings{"EngineConfig.openvino.inference_num_threads": 1}),
		shortcuts: settings{"Global.use_cls": false},
	}, {
		program: "rapidocrlite", script: "run_rapidocr.py", from: install.RapidOCRLite, always: paths,
		tuning: lean.with(settings{"Rec.fast_mode": true}), env: []string{"PPOCR_BENCH_THREADS=1"},
	}, {
		program: "turboocr-engine-cpu", script: "run_turboocr.py", from: install.TurboOCRCPU,
		always: settings{"model": "small", "models_dir": dir},
		env:    []string{turboSide, "ORT_NUM_THREADS=1", "REC_BATCH_N=1", "SIMD_CTC=1", "TURBO_DET_FUSED_PRE=1"},
	}, {
		program: "turboocr-engine-openvino", script: "run_turboocr.py", from: install.TurboOCROpenVINO,
		always: settings{"model": "small", "models_dir": dir, "backend": "openvino", "device": "CPU"},
		env:    []string{turboSide, "OV_REC_DYNAMIC_BATCH=1"},
	}}, nil
}

// layOutModels makes a folder of the rapidocr wheel's models, under the names that TurboOCR expects.
func layOutModels(ctx context.Context, o measure.Options) (string, error) {
	wheel, err := o.Cache.Ensure(ctx, install.RapidOCR)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(o.Scratch, "models")
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	for name, pattern := range map[string]string{"det_small.onnx": "*_det_*", "rec_small.onnx": "*_rec_*", "cls.onnx": "*_cls_*"} {
		found, _ := filepath.Glob(filepath.Join(wheel, "lib/python3.??/site-packages/rapidocr/models", pattern)) // The patterns are well formed.
		if len(found) == 0 {
			return "", fmt.Errorf("%s holds no model %s: delete that folder to install it again", wheel, pattern)
		}
		if err := os.Symlink(found[0], filepath.Join(dir, name)); err != nil {
			return "", err
		}
	}
	data, err := os.ReadFile(filepath.Join(dir, "rec_small.onnx"))
	if err != nil {
		return "", err
	}
	recogniser, err := onnx.Parse(data)
	if err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, "keys.txt"), []byte(recogniser.Metadata["character"]), 0o600)
}

func tesseractPeers() ([]pythonPeer, error) {
	found, err := tesseract.Inspect(unknownLanguage)
	if err != nil {
		return nil, err
	}
	program, err := native.Find("bin/tesseract")
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	// One language is Tesseract at its fastest, and chi_sim covers Latin letters too.
	language := func(f file) string {
		data, known := map[string]string{"en": "eng", "zh": "chi_sim", "de": "deu", "fr": "fra", "ja": "jpn"}[f.Language]
		if _, err := os.Stat(filepath.Join(found.DataDir, data+".traineddata")); !known || err != nil {
			return unknownLanguage
		}
		return data
	}
	oneThread := []string{"OMP_THREAD_LIMIT=1"}
	return []pythonPeer{{
		program: "liteparse", script: "run_liteparse.py", from: install.LiteParse, language: language,
		always: settings{"ocr_backend": "tesseract", "tessdata_path": found.DataDir},
		tuning: settings{"output_format": "text", "num_workers": 1}, env: oneThread,
	}, {
		program: tesseractName, script: "run_tesseract.py", from: install.Python, version: found.Version, language: language,
		always: settings{"library": filepath.Join(program, "../../lib/libtesseract.so"), "data": found.DataDir},
		tuning: settings{"variables": settings{"tessedit_do_invert": "0"}}, env: oneThread,
	}}, err
}
