import torch

from spacy_pii.pipeline.fast_layers import use_fast_layers


def gradients(network, inputs, d_outputs):
    return torch.autograd.grad(network(inputs), [inputs, *network.parameters()], d_outputs)


def test_sampled_gradients_are_right_on_average():
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(4, 3), torch.randn(2, 500, 4, requires_grad=True)
    d_outputs = torch.randn(2, 500, 3) * torch.rand(2, 500, 1) ** 4
    exact = gradients(layer, inputs, d_outputs)
    use_fast_layers(layer, 0.35)
    drawn = [gradients(layer, inputs, d_outputs) for _ in range(400)]
    assert drawn[0][0].any(dim=-1).sum() < 400
    for expected, samples in zip(exact, zip(*drawn, strict=True), strict=True):
        assert (torch.stack(samples).mean(0) - expected).norm() < 0.03 * expected.norm()


def test_a_gradient_of_zero_stays_zero():
    layer, inputs = torch.nn.Linear(4, 3), torch.randn(1000, 4, requires_grad=True)
    use_fast_layers(layer, 0.35)
    assert not any(gradient.any() for gradient in gradients(layer, inputs, torch.zeros(1000, 3)))


def test_stored_dropout_varies_keeps_the_mean_and_is_off_in_use():
    layer, ones = torch.nn.Dropout(0.2), torch.ones(100, 100)
    use_fast_layers(layer, 0.35)
    assert not layer(ones).equal(layer(ones))
    assert abs(layer(ones).mean() - 1) < 0.03
    assert layer.eval()(ones).equal(ones)
