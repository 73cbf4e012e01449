//! NumPy arrays as frames and masks, and results as NumPy arrays.

use crate::errors::{Error, OrRaise};
use numpy::ndarray::{ArrayView3, Axis, Ix3};
use numpy::prelude::*;
use numpy::{PyArray2, PyArrayDyn, PyReadonlyArray2, PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use stillwatch::PixelFormat::{self, *};
use stillwatch::{Bitmap, Frame, Layout, Range};

pub type Bytes<'py> = Bound<'py, PyArrayDyn<u8>>;

pub fn format_named(name: &str) -> PyResult<PixelFormat> {
    let found =
        PixelFormat::ALL.into_iter().find(|format| format.name().eq_ignore_ascii_case(name));
    found.ok_or_else(|| {
        let known = PixelFormat::ALL.map(PixelFormat::name).join(", ").to_lowercase();
        Error::new_err(format!("there is no format `{name}`; the formats are {known}"))
    })
}

/// The formats that an array is taken to have, as in OpenCV, unless another is named.
pub const USUAL_FORMATS: [PixelFormat; 4] = [Gray8, Gray16, Bgr, Bgra];

fn is_planar(format: PixelFormat) -> bool {
    Layout::new(format, 2, 2).planes().len() > 1
}

/// The length of the last axis of an array of bytes in this format.
fn channels(format: PixelFormat) -> usize {
    Layout::new(format, 2, 2).packed_stride() / 2
}

/// The rows of an array that hold two rows of pixels.
fn rows_for_two(format: PixelFormat) -> usize {
    shape_of(Layout::new(format, 2, 2))[0]
}

/// What the caller has said about its arrays.
#[derive(Clone, Copy, Debug)]
pub struct Encoding {
    pub format: Option<PixelFormat>,
    pub full_range: Option<bool>,
    pub bit_depth: Option<u32>,
}

/// An array that is borrowed as a frame.
pub enum Pixels<'py> {
    Bytes(PyReadonlyArrayDyn<'py, u8>, Layout),
    Words(PyReadonlyArray2<'py, u16>),
}

fn describe(value: &Bound<'_, PyAny>) -> PyResult<String> {
    Ok(match value.cast::<PyUntypedArray>() {
        Ok(array) => format!("a {} array of shape {}", array.dtype(), value.getattr("shape")?),
        Err(_) => value.get_type().name()?.to_string(),
    })
}

/// An array of rows and columns of `uint16`, which is copied only if it is misaligned.
pub fn words<'py>(array: &Bound<'py, PyAny>, name: &str) -> PyResult<PyReadonlyArray2<'py, u16>> {
    match array.cast::<PyArray2<u16>>() {
        Ok(array) if array.is_aligned() => Ok(array.try_readonly()?),
        Ok(array) => words(&array.call_method0("copy")?, name),
        Err(_) => Err(PyTypeError::new_err(format!(
            "`{name}` must be a uint16 array of rows and columns, not {}",
            describe(array)?
        ))),
    }
}

impl<'py> Pixels<'py> {
    pub fn borrow(image: &Bound<'py, PyAny>, format: Option<PixelFormat>) -> PyResult<Self> {
        let may_be_words = matches!(format, None | Some(Gray16));
        if format == Some(Gray16) || may_be_words && image.cast::<PyArray2<u16>>().is_ok() {
            return words(image, "image").map(Self::Words);
        }
        let as_bytes;
        let image = if format == Some(P010) {
            let (numpy, words) = (image.py().import("numpy")?, words(image, "image")?);
            let packed = numpy.call_method1("ascontiguousarray", (words.as_any(),))?;
            let shape = (words.shape()[0], words.shape()[1], 2);
            as_bytes = packed.call_method1("view", ("uint8",))?.call_method1("reshape", shape)?;
            &as_bytes
        } else {
            image
        };
        let Ok(array) = image.cast::<PyArrayDyn<u8>>() else {
            let given = describe(image)?;
            return Err(PyTypeError::new_err(format!(
                "`image` must be a uint8 array, not {given}"
            )));
        };
        let Some(layout) = layout_of(array.shape(), format) else {
            let wanted = format.map_or("grey, BGR or BGRA", PixelFormat::name);
            return Err(Error::new_err(format!("{} is not a {wanted} image", describe(image)?)));
        };
        let layout = layout.validate().or_raise()?;
        // Only these can be gathered from any strides.
        let gathered = layout.format.usual_range() == Range::Full;
        let array = array.try_readonly()?;
        if gathered || rows(with_channels(&array), layout).is_some() {
            Ok(Self::Bytes(array, layout))
        } else {
            Self::borrow(&image.call_method0("copy")?, format)
        }
    }

    pub fn frame(&self, encoding: Encoding) -> PyResult<Frame<'_>> {
        let frame = match self {
            Self::Words(array) => Frame::try_from(array.as_array()),
            Self::Bytes(array, layout) => match rows(with_channels(array), *layout) {
                Some((data, stride)) => Frame::strided(*layout, data, stride),
                None => Frame::from_array(layout.format, with_channels(array)),
            },
        };
        let frame = frame
            .and_then(|it| encoding.bit_depth.map_or(Ok(it), |bits| it.with_bit_depth(bits)))
            .or_raise()?;
        Ok(frame.with_range(encoding.range(frame.layout().format)))
    }
}

impl Encoding {
    pub fn range(self, format: PixelFormat) -> Range {
        let stated = self.full_range.map(|full| if full { Range::Full } else { Range::Limited });
        stated.unwrap_or(format.usual_range())
    }
}

/// Planar formats have their chroma in further rows, as OpenCV's `cvtColor` takes them.
fn layout_of(shape: &[usize], format: Option<PixelFormat>) -> Option<Layout> {
    let (rows, width, given) = match *shape {
        [rows, width] => (rows, width, 1),
        [rows, width, channels] => (rows, width, channels),
        _ => return None,
    };
    let usual = || [Gray8, Bgr, Bgra].into_iter().find(|&format| channels(format) == given);
    let format = format.or_else(usual)?;
    let layout = Layout::new(format, width, rows * 2 / rows_for_two(format));
    let whole_samples = format.usual_range() == Range::Full || width % 2 == 0;
    (whole_samples && given == channels(format) && shape_of(layout)[0] == rows).then_some(layout)
}

pub fn shape_of(Layout { format, width, height }: Layout) -> Vec<usize> {
    match channels(format) {
        _ if format == Nv16 => vec![height * 2, width],
        _ if is_planar(format) => vec![height / 2 * 3, width],
        1 => vec![height, width],
        channels => vec![height, width, channels],
    }
}

fn with_channels<'a>(array: &'a PyReadonlyArrayDyn<'_, u8>) -> ArrayView3<'a, u8> {
    let view = array.as_array();
    let view = if view.ndim() == 2 { view.insert_axis(Axis(2)) } else { view };
    view.into_dimensionality::<Ix3>().expect("a layout was found for its shape")
}

/// The bytes and stride of an array whose rows are each in one piece, from the top down.
fn rows<'a>(view: ArrayView3<'a, u8>, layout: Layout) -> Option<(&'a [u8], usize)> {
    let row = view.index_axis(Axis(0), 0).to_slice()?.len();
    if let Some(all) = view.to_slice() {
        return Some((all, row));
    }
    // Two rows of I420 chroma share one row of the array, so padding would misplace them.
    let stride = usize::try_from(view.strides()[0]).ok();
    let stride = stride.filter(|&stride| stride >= row && !matches!(layout.format, I420 | Yv12))?;
    let stride = Some(stride).filter(|stride| stride % 2 == 0 || !is_planar(layout.format))?;
    let len = (view.len_of(Axis(0)) - 1) * stride + row;
    // SAFETY: the first and last rows lie in one NumPy buffer, and so do the bytes between them,
    // which no frame reads.
    Some((unsafe { std::slice::from_raw_parts(view.as_ptr(), len) }, stride))
}

/// The pixels of any array of rows and columns that are not zero.
pub fn bitmap(mask: &Bound<'_, PyAny>) -> PyResult<Bitmap> {
    let set = mask.py().import("numpy")?.call_method1("not_equal", (mask, 0))?;
    let Ok(set) = set.cast_into::<PyArray2<bool>>() else {
        let given = describe(mask)?;
        return Err(PyTypeError::new_err(format!(
            "a mask must have rows and columns, not be {given}"
        )));
    };
    let set = set.try_readonly()?;
    let (set, size) = (set.as_array(), stillwatch::Size::new(set.shape()[1], set.shape()[0]));
    Bitmap::from_fn(size, |x, y| set[[y, x]]).or_raise()
}

/// Runs `write` without the GIL on an array of `shape`, of which it must fill every byte. That is
/// `reuse` if it can be, as with OpenCV's output arguments, and else a new one.
pub fn written<'py>(
    py: Python<'py>,
    shape: &[usize],
    reuse: Option<&Bound<'py, PyAny>>,
    write: impl Send + FnOnce(&mut [u8]) -> Result<(), stillwatch::Error>,
) -> PyResult<Bytes<'py>> {
    let reuse = reuse.and_then(|array| array.cast::<PyArrayDyn<u8>>().ok());
    let reuse = reuse.filter(|array| array.shape() == shape && array.is_c_contiguous());
    let mut array = match reuse.and_then(|array| array.try_readwrite().ok()) {
        Some(array) => array,
        // SAFETY: the array is dropped unseen unless `write` has filled it.
        None => unsafe { PyArrayDyn::<u8>::new(py, shape, false) }.try_readwrite()?,
    };
    let bytes = array.as_slice_mut()?;
    py.detach(|| write(bytes)).or_raise()?;
    Ok((**array).clone())
}
