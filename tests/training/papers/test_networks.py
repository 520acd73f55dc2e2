import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from torch import nn

from handcue.errors import HandcueError
from handcue_training.papers.networks.backbones import MobileNetV2, SeResNext50, Vgg16
from handcue_training.papers.networks.building import build_network, build_segmenter, load_pretrained
from handcue_training.papers.networks.classifiers import Averaged
from handcue_training.papers.networks.pointnet import PointNet, TNet
from handcue_training.papers.networks.sequences import MultiLevelLstm
from handcue_training.papers.preset import load_preset
from handcue_training.papers.reproduce import tables_of
from handcue_training.papers.rows import TABLES
from handcue_training.papers.scoring import clip_scores, decide, search_weight
from handcue_training.schedules import AdamThenSgd

CPU = load_preset("cpu")


@pytest.mark.parametrize("preset", ["cpu", "full"])
def test_a_preset_has_every_row_of_the_papers(preset):
    assert TABLES.items() <= tables_of(load_preset(preset)).items()


@pytest.mark.parametrize(
    ("backbone", "arguments", "weights"),
    [(Vgg16, (1,), 14_723_136), (MobileNetV2, (1, 6), 1_811_712), (SeResNext50, (1, 6), 25_510_896)],
)
def test_a_whole_backbone_has_the_size_of_the_original_less_its_head(backbone, arguments, weights):
    with torch.device("meta"):
        assert sum(p.numel() for p in backbone(*arguments).parameters()) == weights


def test_pretrained_weights_are_loaded_or_refused(tmp_path):
    source, target, path = MobileNetV2(0.25, 1), MobileNetV2(0.25, 1), str(tmp_path / "model.safetensors")
    save_file(source.state_dict() | {"classifier.weight": torch.zeros(1)}, path)
    load_pretrained(target, path)
    assert torch.equal(target.blocks[6][0].conv_pwl.weight, source.blocks[6][0].conv_pwl.weight)
    with pytest.raises(HandcueError, match="this backbone's"):
        load_pretrained(Vgg16(0.125), path)


def test_the_depth_feature_is_made_of_blocks_3_and_4_and_the_middle():
    encoder = build_segmenter(CPU.segmenters["vgg16"].model_copy(update={"grid": 1})).encoder.eval()
    crops = torch.randint(256, (2, 40, 40))
    blocks = encoder.backbone(encoder.picture(crops))
    expected = [x.mean((2, 3)) for x in (blocks[2], blocks[3], encoder.middle(blocks[4]))]
    torch.testing.assert_close(encoder(crops), torch.cat(expected, 1))


def test_a_grey_picture_is_read_as_three_equal_colours():
    layer, grey = SeResNext50(0.125, 1).conv1, torch.randn(2, 1, 9, 9)
    expected = nn.functional.conv2d(grey.expand(-1, 3, -1, -1), layer.weight, None, 2, 3)
    torch.testing.assert_close(layer(grey), expected)


def test_point_net_starts_untransformed_and_ignores_the_order_of_points():
    net, clouds = PointNet([8, 16], [8]).eval(), torch.randn(3, 22, 3)
    t_nets = [module for module in net if isinstance(module, TNet)]
    assert [t_net.size for t_net in t_nets] == [3, 8]
    torch.testing.assert_close(t_nets[0](clouds), clouds)
    for t_net in t_nets:
        nn.init.normal_(t_net.matrix.weight)
    torch.testing.assert_close(net(clouds), net(clouds.flip(1)))


def test_the_second_lstm_starts_from_the_state_of_the_first():
    net, features, states = MultiLevelLstm(5, 8, 0, [4], [6]), torch.randn(2, 32, 5), []
    net.second.register_forward_pre_hook(lambda _, arguments: states.append(arguments[1]))
    assert net(features).shape == (2, 8 + 4 + 6)
    torch.testing.assert_close(states[0], net.filter(features)[1])


def test_joint_fine_tuning_sums_three_losses_and_moves_only_dense_layers():
    net, classes = build_network(CPU, "joint_fine_tuning").eval(), torch.tensor([3, 20])
    inputs = {
        "hsfe_depth": torch.randint(256, (2, 2, 40, 40)),
        "hsfe_centre": torch.full((2, 2, 3), 0.4),
        "hsfe_skeleton": torch.randn(2, 75, 22, 3),
    }
    own = sum(member.loss(inputs, classes) for member in net.members)
    loss = net.loss(inputs, classes)
    torch.testing.assert_close(loss, own + 0.5 * nn.functional.cross_entropy(net(inputs), classes))
    loss.backward()
    for name, weights in net.named_parameters():
        assert (weights.grad is not None) == ("dense" in name or "head" in name), name


def test_members_are_fused_by_their_mean_probability():
    class Sure(nn.Module):
        def __init__(self, of):
            super().__init__()
            self.logits = 40.0 * torch.eye(28)[[of]]

        def forward(self, inputs):
            return self.logits

    logits, whole_hand = Averaged([Sure(0), Sure(2), Sure(3)], [0.4, 0.15, 0.45], [], [{}] * 3)()
    assert logits.softmax(1)[0, [0, 1, 14]] == pytest.approx([0.4, 0.6, 0], abs=1e-4)
    assert whole_hand[0, 1].exp() == pytest.approx(3, abs=1e-3)


def test_the_weight_search_finds_the_narrow_range_that_is_right_twice():
    first, second = np.zeros((2, 2, 28))
    first[:, [0, 2]], second[:, [0, 2]] = [(0.8, 0.2), (0.9, 0.1)], [(0.3, 0.7), (0.2, 0.8)]
    # The first clip is right above 0.4, and the second below 3/7.
    assert search_weight(first, second, np.array([0, 2])) == pytest.approx((0.4 + 3 / 7) / 2, abs=0.001)


def test_a_wrong_finger_counts_against_28_classes_only():
    probabilities = np.zeros((3, 28))
    probabilities[:, :3] = (0.25, 0.35, 0.4), (0.9, 0.1, 0), (0, 0, 1)
    scores = clip_scores(np.array([1, 1, 1]), decide(probabilities))
    assert (scores["14"]["right"], scores["28"]["right"]) == (2, 1)
    assert scores["14"]["confusion"][0][:2] == [2, 1] and scores["14"]["per_class"][:2] == [2 / 3, None]


def test_adam_slows_on_a_plateau_and_hands_over_to_a_cosine():
    net = nn.Linear(1, 1, bias=False)
    schedule, moves = AdamThenSgd(net, (6, 3), 0.001, (0.004, 0.0001)), []
    schedule.optimisers[1].param_groups[0]["momentum"] = 0
    for step, loss in enumerate([4, 4, 4, 3, 2.9, 1, 1, 1, 1]):
        nn.init.zeros_(net.weight).grad = -torch.ones(1, 1)
        schedule.step(step, loss)
        moves.append(net.weight.item())
    assert moves == pytest.approx([0.001] * 5 + [0.00075, 0.004, 0.00205, 0.0001], rel=1e-3)
