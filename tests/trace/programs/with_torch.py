"""Right launches by PyTorch, cuDNN, cuBLAS and Triton. It prints their results."""

import os

os.environ["CUBLAS_WORKSPACE_CONFIG"] = ":4096:8"

import torch
import triton
import triton.language as tl
from torch import nn


@triton.jit
def scale(x, by, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x + at, tl.load(x + at, mask=at < n) * by, mask=at < n)


torch.manual_seed(0)
torch.use_deterministic_algorithms(True, warn_only=True)
torch.backends.cuda.enable_flash_sdp(False)
torch.backends.cuda.enable_mem_efficient_sdp(False)
torch.backends.cuda.enable_cudnn_sdp(False)
model = nn.Sequential(
    nn.Conv2d(3, 16, 3, padding=1),
    nn.BatchNorm2d(16),
    nn.ReLU(),
    nn.MaxPool2d(2),
    nn.Flatten(2),
    nn.TransformerEncoderLayer(64, 4, 128, batch_first=True),
    nn.Flatten(),
    nn.Linear(1024, 10),
).cuda()
optimiser = torch.optim.AdamW(model.parameters())
for half in (False, True):
    with torch.autocast("cuda", torch.bfloat16, enabled=half):
        loss = nn.functional.cross_entropy(model(torch.randn(8, 3, 16, 16, device="cuda")), torch.arange(8).cuda())
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimiser.step()
    print(loss.item())

for dtype in (torch.float32, torch.float64, torch.float16, torch.complex64):
    a, v = torch.randn(300, 4000, device="cuda", dtype=dtype), torch.randn(4000, device="cuda", dtype=dtype)
    print((a @ a.T).sum().item(), (a @ v).sum().item(), (v @ v).item(), (a[:3] @ a[:5].T).sum().item())

x = torch.randn(1000, device="cuda")
scale[(4,)](x, 3.0, 1000, BLOCK=256)
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    y = x.sin() + 1
graph.replay()
print(y.sort().values[x.argmax()].item(), x[x > 0].sum().item())
