// Package chardetng binds Firefox's encoding detector (Apache-2.0 or MIT), which has no port to Go.
// It runs as WebAssembly that build.sh makes, so building docmesh needs no Rust.
package chardetng

import (
	"context"
	_ "embed"
	"fmt"
	"sync"

	"github.com/tetratelabs/wazero"
)

//go:embed guess.wasm
var program []byte

// The top-level domains by which the detector is told where a text is likely to come from.
const (
	Anywhere = "com"
	China    = "cn"
)

type compiled struct {
	runtime wazero.Runtime
	module  wazero.CompiledModule
}

var compile = sync.OnceValues(func() (compiled, error) {
	runtime := wazero.NewRuntime(context.Background())
	module, err := runtime.CompileModule(context.Background(), program)
	return compiled{runtime, module}, err
})

// Guess returns the label of the likeliest encoding. Whole is false if data is only the start of a text.
func Guess(data []byte, whole bool, domain string) (string, error) {
	ctx := context.Background()
	detector, err := compile()
	if err != nil {
		return "", fmt.Errorf("compile chardetng: %w", err)
	}
	instance, err := detector.runtime.InstantiateModule(ctx, detector.module, wazero.NewModuleConfig().WithName(""))
	if err != nil {
		return "", fmt.Errorf("start chardetng: %w", err)
	}
	defer instance.Close(ctx)

	input := append([]byte(domain), data...)
	at, err := instance.ExportedFunction("allocate").Call(ctx, uint64(len(input)))
	if err != nil {
		return "", fmt.Errorf("allocate in chardetng: %w", err)
	}
	instance.Memory().Write(uint32(at[0]), input)
	var last uint64
	if whole {
		last = 1
	}
	answer, err := instance.ExportedFunction("guess").Call(ctx, at[0]+uint64(len(domain)), uint64(len(data)), last, at[0], uint64(len(domain)))
	if err != nil {
		return "", fmt.Errorf("run chardetng: %w", err)
	}
	label, _ := instance.Memory().Read(uint32(answer[0]>>32), uint32(answer[0]))
	return string(label), nil
}
