//! Streams, their capture, host functions and events.

use std::ffi::{c_int, c_uint, c_ulonglong};

use offramp_process::{contexts, devices};

use crate::entry::{In, Out};
use crate::errors::Result;
use crate::types::driver::*;

fn device_of(stream: CUstream, null: CUstream) -> Result<CUdevice> {
    Ok(devices::of(contexts::stream(stream, null)?.context())?.number)
}

driver_calls! {
    in_context {
        fn cuStreamCreate(stream: Out<CUstream>, flags: c_uint) = stream::cudaStreamCreateWithFlags;
        fn cuStreamCreateWithPriority(stream: Out<CUstream>, flags: c_uint, priority: c_int)
            = stream::cudaStreamCreateWithPriority;
        fn cuEventCreate(event: Out<CUevent>, flags: c_uint) = event::cudaEventCreateWithFlags;
    }

    on_objects {
        fn cuStreamDestroy + _v2 (stream: CUstream) = stream::cudaStreamDestroy;
        fn cuStreamQuery[_ptsz](stream: CUstream) = stream::cudaStreamQuery;
        fn cuStreamSynchronize[_ptsz](stream: CUstream) = stream::cudaStreamSynchronize;
        fn cuStreamWaitEvent[_ptsz](stream: CUstream, event: CUevent, flags: c_uint)
            = stream::cudaStreamWaitEvent;
        fn cuStreamGetFlags[_ptsz](stream: CUstream, flags: Out<c_uint>)
            = stream::cudaStreamGetFlags;
        fn cuStreamGetPriority[_ptsz](stream: CUstream, priority: Out<c_int>)
            = stream::cudaStreamGetPriority;
        fn cuStreamGetId[_ptsz](stream: CUstream, id: Out<c_ulonglong>) = stream::cudaStreamGetId;
        fn cuStreamCopyAttributes[_ptsz](target: CUstream, source: CUstream)
            = stream::cudaStreamCopyAttributes;
        fn cuStreamGetAttribute[_ptsz](
            stream: CUstream, attribute: CUstreamAttrID, value: Out<CUstreamAttrValue>,
        ) = stream::cudaStreamGetAttribute;
        fn cuStreamSetAttribute[_ptsz](
            stream: CUstream, attribute: CUstreamAttrID, value: In<CUstreamAttrValue>,
        ) = stream::cudaStreamSetAttribute;
        fn cuStreamAttachMemAsync[_ptsz](
            stream: CUstream, pointer: CUdeviceptr, bytes: usize, flags: c_uint,
        ) = allocation::cudaStreamAttachMemAsync;

        fn cuStreamGetCtx[_ptsz null](stream: CUstream, context: Out<CUcontext>) {
            context.set(contexts::on(device_of(stream, null)?))
        }

        fn cuStreamGetDevice[_ptsz null](stream: CUstream, device: Out<CUdevice>) {
            device.set(device_of(stream, null)?)
        }

        fn cuLaunchHostFunc[_ptsz](stream: CUstream, function: CUhostFn, data: Pointer)
            = host::cudaLaunchHostFunc;
        fn cuStreamAddCallback[_ptsz](
            stream: CUstream, function: CUstreamCallback, data: Pointer, flags: c_uint,
        ) = host::cudaStreamAddCallback;

        fn cuStreamBeginCapture[_ptsz null](stream: CUstream) {
            cuStreamBeginCapture_v2(null, stream, cudaStreamCaptureModeGlobal)
        }

        fn cuStreamBeginCapture_v2 since 10010 [_ptsz](stream: CUstream, mode: CUstreamCaptureMode)
            = capture::cudaStreamBeginCapture;
        fn cuStreamEndCapture[_ptsz](stream: CUstream, graph: Out<CUgraph>)
            = capture::cudaStreamEndCapture;
        fn cuStreamIsCapturing[_ptsz](stream: CUstream, status: Out<CUstreamCaptureStatus>)
            = capture::cudaStreamIsCapturing;

        fn cuStreamGetCaptureInfo[_ptsz null](
            stream: CUstream, status: Out<CUstreamCaptureStatus>, id: Out<cuuint64_t>,
        ) {
            cuStreamGetCaptureInfo_v2(null, stream, status, id, Out::NONE, Out::NONE, Out::NONE)
        }

        fn cuStreamGetCaptureInfo_v2 since 11030 [_ptsz](
            stream: CUstream, status: Out<CUstreamCaptureStatus>, id: Out<cuuint64_t>,
            graph: Out<CUgraph>, frontier: Out<In<CUgraphNode>>, count: Out<usize>,
        ) = capture::cudaStreamGetCaptureInfo;
        fn cuStreamUpdateCaptureDependencies[_ptsz](
            stream: CUstream, nodes: In<CUgraphNode>, count: usize, flags: c_uint,
        ) = capture::cudaStreamUpdateCaptureDependencies;

        fn cuEventDestroy + _v2 (event: CUevent) = event::cudaEventDestroy;
        fn cuEventRecord[_ptsz](event: CUevent, stream: CUstream) = event::cudaEventRecord;
        fn cuEventRecordWithFlags[_ptsz](event: CUevent, stream: CUstream, flags: c_uint)
            = event::cudaEventRecordWithFlags;
        fn cuEventQuery(event: CUevent) = event::cudaEventQuery;
        fn cuEventSynchronize(event: CUevent) = event::cudaEventSynchronize;
        fn cuEventElapsedTime(milliseconds: Out<f32>, start: CUevent, end: CUevent)
            = event::cudaEventElapsedTime;
        fn cuEventElapsedTime_v2 since 12080 (milliseconds: Out<f32>, start: CUevent, end: CUevent)
            = event::cudaEventElapsedTime;
    }

    once_initialised {
        fn cuThreadExchangeStreamCaptureMode(mode: Out<CUstreamCaptureMode>)
            = capture::cudaThreadExchangeStreamCaptureMode;
    }
}
