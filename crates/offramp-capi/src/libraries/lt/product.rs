//! From descriptors to a product.

use std::ffi::c_int;

use offramp_libraries::blas::{Activation, Epilogue, Product};
use offramp_libraries::{Format, Matrix, Scalar};
use offramp_runtime::Address;

use super::descriptor::{LAYOUTS, OPERATIONS, Values};
use super::types::*;
use crate::libraries::blas::operands::strided;
use crate::libraries::blas::products::Types;
use crate::libraries::blas::types::*;
use crate::libraries::entry::{Result, require, size, unsupported};
use crate::libraries::types::*;

/// A product, but for `alpha` and `beta`.
pub struct Described {
    pub product: Product,
    pub scale: Format,
    pub scalars_on_device: bool,
}

/// A matrix, with its type and the size of its batch.
fn matrix(
    name: &'static str,
    address: Address,
    layout: cublasLtMatrixLayout_t,
) -> Result<(Matrix, cudaDataType_t, usize)> {
    let values = LAYOUTS.values(layout)?;
    let get = |attribute: cublasLtMatrixLayoutAttribute_t| values.get(attribute.0);
    let r#type = cudaDataType_t(get(CUBLASLT_MATRIX_LAYOUT_TYPE) as c_int);
    let (format, leading) = (r#type.format()?, size(get(CUBLASLT_MATRIX_LAYOUT_LD))?);
    let (rows, columns) =
        (size(get(CUBLASLT_MATRIX_LAYOUT_ROWS))?, size(get(CUBLASLT_MATRIX_LAYOUT_COLS))?);
    let place = strided(address, get(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET), format)?;
    let stored = |shape: [usize; 2]| {
        require(leading >= shape[0]).map(|()| Matrix::new(name, place, format, shape, leading))
    };
    let matrix = match cublasLtOrder_t(get(CUBLASLT_MATRIX_LAYOUT_ORDER) as c_int) {
        _ if get(CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET) != 0 => {
            return unsupported("a complex matrix in planes");
        }
        _ if rows.max(columns) > c_int::MAX as usize => {
            return unsupported("a side of over 2^31 elements");
        }
        CUBLASLT_ORDER_COL => stored([rows, columns])?,
        CUBLASLT_ORDER_ROW => stored([columns, rows])?.transposed(),
        _ => return unsupported("a tiled order"),
    };
    Ok((matrix, r#type, size(get(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT))?))
}

fn epilogue(values: &Values, d: &Matrix) -> Result<Option<Box<Epilogue>>> {
    let get = |attribute: cublasLtMatmulDescAttributes_t| values.get(attribute.0);
    let (kind, [m, n]) = (cublasLtEpilogue_t(get(CUBLASLT_MATMUL_DESC_EPILOGUE) as c_int), d.shape);
    require(kind.is_named())?;
    if kind == CUBLASLT_EPILOGUE_DEFAULT {
        return Ok(None);
    } else if d.format.is_complex() || d.format == Format::I32 || d.steps[0] != 1 {
        return unsupported("an epilogue for complex numbers, 32-bit integers or a result in rows");
    }
    let format = |attribute| match get(attribute) {
        -1 => Ok(if d.format == Format::I8 { Format::F32 } else { d.format }),
        given => cudaDataType_t(given as c_int).format(),
    };
    let vector = |length| {
        let format = format(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE)?;
        let place = strided(
            get(CUBLASLT_MATMUL_DESC_BIAS_POINTER) as Address,
            get(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE),
            format,
        );
        place.map(|place| Matrix::new("bias", place, format, [length, 1], 0))
    };
    // Each step has a bit of the number.
    let has = |bits| kind.0 & bits != 0;
    let activation =
        has(2 | 8).then_some(Activation::Relu).or(has(32 | 64).then_some(Activation::Gelu));
    let auxiliary = has(128).then(|| {
        let (leading, stride) = (
            get(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD),
            get(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE),
        );
        let (format, unit, multiple) = match activation {
            Some(Activation::Relu) => (Format::I8, 8, 128),
            _ => (format(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE)?, 1, 8),
        };
        require(size(leading)? >= m && leading % multiple == 0 && stride % multiple == 0)?;
        let place = strided(
            get(CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER) as Address,
            stride / unit,
            format,
        )?;
        size(leading / unit).map(|leading| {
            Matrix::new("auxiliary", place, format, [m.div_ceil(unit as usize), n], leading)
        })
    });
    let gradient = [(256, 0, m), (512, 1, n), (16, 2, m)].into_iter().find(|(bit, ..)| has(*bit));
    Ok(Some(Box::new(Epilogue {
        bias: has(4).then(|| vector(m)).transpose()?,
        activation,
        is_backward: has(8 | 64),
        auxiliary: auxiliary.transpose()?,
        gradient: gradient
            .map(|(_, of, length)| vector(length).map(|sums| (of, sums)))
            .transpose()?,
    })))
}

/// The layouts and addresses are those of A, B, C and D.
pub fn describe(
    operation: cublasLtMatmulDesc_t,
    layouts: [cublasLtMatrixLayout_t; 4],
    addresses: [Address; 4],
) -> Result<Described> {
    let values = OPERATIONS.values(operation)?;
    let get = |attribute: cublasLtMatmulDescAttributes_t| values.get(attribute.0) as c_int;
    let [a, b, c, d] =
        [0, 1, 2, 3].map(|at| matrix(["A", "B", "C", "D"][at], addresses[at], layouts[at]));
    let (a, b, c, (d, d_type, count)) = (a?, b?, c?, d?);
    let turned = |matrix: Matrix, attribute| {
        let effects = cublasOperation_t(get(attribute)).effects();
        effects.map(|(transposes, conjugates)| {
            if transposes { matrix.transposed() } else { matrix }.conjugated(conjugates)
        })
    };
    let (left, right) =
        (turned(a.0, CUBLASLT_MATMUL_DESC_TRANSA)?, turned(b.0, CUBLASLT_MATMUL_DESC_TRANSB)?);
    let ([m, k], [depth, n]) = (left.shape, right.shape);
    require(
        k == depth && c.0.shape == [m, n] && d.shape == [m, n] && [a.2, b.2, c.2] == [count; 3],
    )?;
    require(addresses[2] != addresses[3] || addresses[2] == 0 || c.0.steps == d.steps)?;

    let mut scales = (CUBLASLT_MATMUL_DESC_A_SCALE_POINTER.0
        ..=CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_AMAX_POINTER.0)
        .filter(|&it| it != CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_DATA_TYPE.0);
    let mode = cublasLtPointerMode_t(get(CUBLASLT_MATMUL_DESC_POINTER_MODE));
    if scales.any(|it| values.get(it) != 0)
        || !matches!(mode, CUBLASLT_POINTER_MODE_HOST | CUBLASLT_POINTER_MODE_DEVICE)
    {
        return unsupported("scaling by a vector, or as for 8-bit floats,");
    } else if get(CUBLASLT_MATMUL_DESC_TRANSC) != 0
        || get(CUBLASLT_MATMUL_DESC_FILL_MODE) != CUBLAS_FILL_MODE_FULL.0
        || c.1 != d_type
    {
        return unsupported("a C that is transposed, triangular or of another type than D");
    }
    let (compute, scale) = (
        cublasComputeType_t(get(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE)),
        cudaDataType_t(get(CUBLASLT_MATMUL_DESC_SCALE_TYPE)).format()?,
    );
    // Bytes are summed as integers, and scaled as floats.
    let is_quantised = d.format == Format::I8;
    let types = Types::new(
        compute,
        [a.1, b.1, if is_quantised { CUDA_R_32I } else { d_type }],
        CUBLAS_GEMM_DEFAULT,
    )?;
    if scale != if is_quantised { Format::F32 } else { types.compute } {
        return unsupported("this scale type, with these other types,");
    }
    let plain = Product::new(Scalar::ONE, left, right, Scalar::ZERO, d);
    let product = Product {
        c: Some(c.0),
        count,
        compute: types.compute,
        epilogue: epilogue(&values, &d)?,
        ..plain
    };
    Ok(Described { product, scale, scalars_on_device: mode == CUBLASLT_POINTER_MODE_DEVICE })
}
