//! The traits of undeclared ops, as TensorFlow 2.22 has them.

use regionir::Traits;

const PURE: &str = "\
    abs add_n arg_max arg_min atan2 average_pool_2d basic_lstm batch_matmul batch_to_space_nd
    bitcast broadcast_args broadcast_to bucketize cast ceil complex_abs concatenation conv_2d
    conv_3d conv_3d_transpose cos cumsum densify depth_to_space depthwise_conv_2d dilate
    dynamic_update_slice elu embedding_lookup exp expand_dims external_const fake_quant fill floor
    floor_mod fully_connected gather gather_nd gelu hard_swish imag l2_normalization leaky_relu
    local_response_normalization log log_softmax logical_not logistic matrix_diag matrix_set_diag
    max_pool_2d mean mirror_pad neg non_max_suppression_v4 non_max_suppression_v5 one_hot pack pad
    padv2 prelu pseudo_qconst pseudo_sparse_const pseudo_sparse_qconst range rank real reduce_all
    reduce_any reduce_max reduce_min reduce_prod relu relu6 relu_0_to_1 relu_n1_to_1 reshape
    resize_bilinear resize_nearest_neighbor reverse_sequence reverse_v2 rfft2d right_shift round
    rsqrt scatter_nd segment_sum select select_v2 shape sign sin slice softmax space_to_batch_nd
    space_to_depth sparse_to_dense split split_v sqrt square squeeze strided_slice sum tanh tile
    topk_v2 transpose transpose_conv unique unpack unsorted_segment_max unsorted_segment_min
    unsorted_segment_prod unsorted_segment_sum where zeros_like";

pub(super) fn traits(name: &str) -> Traits {
    match name.strip_prefix("tfl.").unwrap_or(name) {
        "pseudo_const" | "no_value" => Traits::PURE | Traits::CONSTANT,
        "quantize" | "dequantize" => Traits::NO_EFFECTS,
        "bitwise_xor" | "equal" | "maximum" | "minimum" => Traits::PURE | Traits::COMMUTATIVE,
        name if PURE.split_whitespace().any(|it| it == name) => Traits::PURE,
        _ => Traits::NONE,
    }
}
