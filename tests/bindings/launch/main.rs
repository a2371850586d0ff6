//! Launches `run` from the PTX file that it is given, and prints the result.

mod kernels;

use core::ffi::{c_char, c_void};
use core::ptr::null_mut;
use kernels::{Job, RunArgs};

type Handle = *mut c_void;

#[link(name = "cuda")]
extern "C" {
    fn cuInit(flags: u32) -> i32;
    fn cuDevicePrimaryCtxRetain(context: *mut Handle, device: i32) -> i32;
    fn cuCtxSetCurrent(context: Handle) -> i32;
    fn cuModuleLoad(module: *mut Handle, path: *const c_char) -> i32;
    fn cuModuleGetFunction(function: *mut Handle, module: Handle, name: *const c_char) -> i32;
    fn cuMemAlloc_v2(address: *mut *mut f64, size: usize) -> i32;
    fn cuMemcpyDtoH_v2(to: *mut f64, from: *const f64, size: usize) -> i32;
    #[rustfmt::skip]
    fn cuLaunchKernel(
        function: Handle, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32, block_y: u32, block_z: u32,
        shared: u32, stream: Handle, params: *mut Handle, extra: *mut Handle,
    ) -> i32;
}

fn main() {
    let path = std::ffi::CString::new(std::env::args().nth(1).unwrap()).unwrap();
    let (mut context, mut module, mut run) = (null_mut(), null_mut(), null_mut());
    let mut job = Job { flag: 1, scale: 0.5, count: 40, ..Default::default() };
    job.shift.w = 300.0;
    let mut args = RunArgs { out: null_mut(), negate: true, job };
    let mut result = 0.0;
    unsafe {
        assert_eq!(cuInit(0), 0);
        assert_eq!(cuDevicePrimaryCtxRetain(&mut context, 0), 0);
        assert_eq!(cuCtxSetCurrent(context), 0);
        assert_eq!(cuModuleLoad(&mut module, path.as_ptr()), 0);
        assert_eq!(cuModuleGetFunction(&mut run, module, RunArgs::SYMBOL.as_ptr()), 0);
        assert_eq!(cuMemAlloc_v2(&mut args.out, 8), 0);
        let launch = |params| cuLaunchKernel(run, 1, 1, 1, 1, 1, 1, 0, null_mut(), params, null_mut());
        assert_eq!(args.with_params(launch), 0);
        assert_eq!(cuMemcpyDtoH_v2(&mut result, args.out, 8), 0);
    }
    println!("{result}");
}
