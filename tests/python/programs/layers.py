"""Small neural layers."""

import numpy as np


def softmax(x):
    shifted = np.exp(x - np.max(x, axis=-1, keepdims=True))
    return shifted / np.sum(shifted, axis=-1, keepdims=True)


def convolve(images, weights):
    size = weights.shape[0]
    height, width = images.shape[1] - size + 1, images.shape[2] - size + 1
    out = np.empty((images.shape[0], height, width, weights.shape[3]), dtype=np.float32)
    for i in range(height):
        for j in range(width):
            out[:, i, j, :] = np.sum(
                images[:, i : i + size, j : j + size, :, np.newaxis] * weights[np.newaxis], axis=(1, 2, 3)
            )
    return out


def pool(x):
    out = np.empty([x.shape[0], x.shape[1] // 2, x.shape[2] // 2, x.shape[3]], dtype=x.dtype)
    for i in range(x.shape[1] // 2):
        for j in range(x.shape[2] // 2):
            out[:, i, j, :] = np.max(x[:, 2 * i : 2 * i + 2, 2 * j : 2 * j + 2, :], axis=(1, 2))
    return out


def classify(images, filters, layers):
    x = pool(np.maximum(convolve(images, filters), 0))
    x = (x - np.mean(x, axis=0, keepdims=True)) / np.sqrt(np.std(x, axis=0, keepdims=True) + 1e-2)
    x = np.reshape(x, (len(x), -1))
    for layer in layers:
        x = np.tanh(x @ layer["weights"] + layer["bias"])
    return softmax(x)


def attention(x, weights, heads):
    length, width = x.shape
    q, k, v = (part.reshape(length, heads, -1).transpose(1, 0, 2) for part in np.split(x @ weights, 3, axis=-1))
    scores = q @ k.swapaxes(-1, -2) / np.sqrt(width // heads) + np.triu(np.full((length, length), -1e9), 1)
    return np.einsum("hij,hjd->ihd", softmax(scores), v).reshape(length, width)


def train(x, labels, weights, epochs):
    losses = np.zeros(epochs)
    for epoch in range(epochs):
        hidden = np.tanh(x @ weights[0])
        error = softmax(hidden @ weights[1])
        losses[epoch] = -np.log(error[np.arange(len(x)), labels]).mean()
        error[range(len(x)), labels] -= 1
        slopes = [x.T @ (error @ weights[1].T * (1 - hidden**2)), hidden.T @ error]
        for w, slope in zip(weights, slopes):
            w -= 0.05 * slope
    return losses
