"""One step of training a small network with a convolution, an embedding and attention."""

import torch
from torch import nn


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(1000, 128)
        self.image = nn.Conv2d(8, 128, 4, stride=4)
        self.encoder = nn.TransformerEncoderLayer(128, 4, 256, batch_first=True)
        self.classes = nn.Linear(128, 16)

    def forward(self, words, images):
        tokens = torch.cat([self.words(words), self.image(images).flatten(2).mT], dim=1)
        return self.classes(self.encoder(tokens).mean(dim=1))


torch.manual_seed(1)
network = Network().cuda()
optimizer = torch.optim.Adam(network.parameters())
words, labels = torch.randint(1000, (8, 48)).cuda(), torch.randint(16, (8,)).cuda()
with torch.autocast("cuda", torch.bfloat16):
    loss = nn.functional.cross_entropy(network(words, torch.randn(8, 8, 16, 16).cuda()), labels)
loss.backward()
optimizer.step()
print(f"loss {loss.item():.4f}")
