//! Launches `axpy<float>` with one fault of each kind: caller FILE.
use std::ffi::{c_void, CString};
use std::ptr::null_mut;

type Handle = *mut c_void;

#[link(name = "cuda")]
extern "C" {
    fn cuInit(flags: u32) -> i32;
    fn cuDevicePrimaryCtxRetain(context: *mut Handle, device: i32) -> i32;
    fn cuCtxSetCurrent(context: Handle) -> i32;
    fn cuMemAlloc_v2(address: *mut u64, size: usize) -> i32;
    fn cuModuleLoad(module: *mut Handle, path: *const i8) -> i32;
    fn cuModuleGetFunction(function: *mut Handle, module: Handle, symbol: *const i8) -> i32;
    fn cuLaunchKernel(
        function: Handle, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32, shared: u32,
        stream: Handle, params: *const usize, extra: *const usize,
    ) -> i32;
}

#[repr(C)]
struct Arguments(u64, u64, u32, i32);

fn main() {
    let path = CString::new(std::env::args().nth(1).unwrap()).unwrap();
    let (mut context, mut module, mut axpy, mut y) = (null_mut(), null_mut(), null_mut(), 0);
    let host = vec![0f32; 256];
    let two = 2f32.to_bits();
    unsafe {
        cuInit(0);
        cuDevicePrimaryCtxRetain(&mut context, 0);
        cuCtxSetCurrent(context);
        cuMemAlloc_v2(&mut y, 4096);
        cuModuleLoad(&mut module, path.as_ptr());
        cuModuleGetFunction(&mut axpy, module, c"_Z4axpyIfEvPT_PKS0_S0_i".as_ptr());
        // With n = 0 the kernel touches nothing, so the context survives each fault.
        for (threads, size, arguments) in [
            (256, 24usize, Arguments(y, host.as_ptr() as u64, two, 0)),
            (256, 24, Arguments(y + 1, y, two, 0)),
            (256, 24, Arguments(y, y, 2, 0)),
            (256, 20, Arguments(y, y, two, 0)),
            (2048, 24, Arguments(y, y, two, 0)),
        ] {
            let extra = [1, &raw const arguments as usize, 2, &raw const size as usize, 0];
            cuLaunchKernel(axpy, 1, 1, 1, threads, 1, 1, 0, null_mut(), null_mut(), extra.as_ptr());
        }
    }
}
