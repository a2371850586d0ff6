// Launches `run` from the PTX file that it is given, and prints the result.
package main

// #cgo LDFLAGS: -lcuda
// #include <cuda.h>
import "C"

import (
	"fmt"
	"os"
	"runtime"
	"unsafe"
)

func must(result C.CUresult) {
	if result != C.CUDA_SUCCESS {
		panic(result)
	}
}

func main() {
	runtime.LockOSThread()
	var context C.CUcontext
	var module C.CUmodule
	var run C.CUfunction
	var out C.CUdeviceptr
	must(C.cuInit(0))
	must(C.cuDevicePrimaryCtxRetain(&context, 0))
	must(C.cuCtxSetCurrent(context))
	must(C.cuModuleLoad(&module, C.CString(os.Args[1])))
	must(C.cuModuleGetFunction(&run, module, C.CString(RunSymbol)))
	must(C.cuMemAlloc(&out, 8))

	job := Job{Flag: 1, Scale: 0.5, Count: 40, Shift: Float4{W: 300}}
	RunArgs{Out: Pointer[float64](out), Negate: true, Job: job}.WithParams(func(params *unsafe.Pointer) {
		must(C.cuLaunchKernel(run, 1, 1, 1, 1, 1, 1, 0, nil, params, nil))
	})
	var result float64
	must(C.cuMemcpyDtoH(unsafe.Pointer(&result), out, 8))
	fmt.Println(result)
}
